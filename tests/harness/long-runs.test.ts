// No clock is read. A pattern that tries a run anew from each of its characters would take hours on these.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { isOffered } from "../../services/harness/components.ts";
import { importsIn, namedIn } from "../../services/harness/layouts/named-files.ts";
import { withAbsencesMarked } from "../../services/roles/reflector/standalone.ts";

const run = (character: string) => character.repeat(3_000_000);

test("a skill's policy is found after a long run of blank lines", () => {
  const policy = `policy:${run("\n")}  x: 1\n  allow_implicit_invocation: false\n`;
  assert.not(isOffered(new Map([["skills/a/agents/openai.yaml", policy]]), "skills/a/SKILL.md"));
});

test("an import loses only the marks at its end, after a long run of them", () => {
  assert.ok(importsIn("CLAUDE.md", `See @a${run("_")}b.md).`)[0] === `a${run("_")}b.md`);
});

test("a Python module is found after a long run of blanks", () => {
  const names = (place: string, text: string) => namedIn(place, text, ["."]).some(([path]) => path === "tool.py");
  assert.ok(names(".mcp.json", JSON.stringify({ command: `python${run(" ")}-m tool` })));
  assert.ok(names("hook.py", `from${run(" ")}x\nimport tool\n`));
});

test("a verdict on an absent file is marked after a long rule of dashes", () => {
  assert.ok(withAbsencesMarked(`${run("-")}\n- memory.md: helped`, []).endsWith("is not in the adopted harness.]"));
});

test.run();
