import { deepEqual, equal, ok } from "node:assert/strict";
import { withCarriedFields } from "../../../services/harness/carried.ts";
import { describe, isOffered } from "../../../services/harness/components.ts";
import {
  joinFrontMatter,
  parseFrontMatter,
  readFrontMatter,
  splitFrontMatter,
} from "../../../services/harness/front-matter.ts";
import { withFrontMatter, withNeededFields } from "../../../services/harness/layouts/described-files.ts";
import { mutateText } from "../mutate.ts";
import type { Target } from "../target.ts";

const PATH = "skills/sums/SKILL.md";
const SAMPLES = [
  withFrontMatter({ name: "sums", description: "Use it: for sums" }, "# Sums\n\nAdd twice."),
  "\ufeff---\r\nname: 007\r\ndescription: >-\r\n  Two\r\n  lines\r\n# A note\r\nallowed-tools: [Read, Bash]\r\n---\r\nBody\r\n",
  '---\n"description": a: b\ndisable-model-invocation: yes\nhooks:\n  Stop:\n    - command: "./a.sh"\npaths:\n- src/**\n---\n',
];
const WORDS = [
  ...["---\n", "...\n", "name: ", "description: ", "\nmodel: a\n", "&a ", "*a", "<<: ", "? ", "- ", "|\n  ", "~"],
  ...["!!binary ", "!!set ", "!!timestamp ", "%YAML 1.1\n", "{toString: 1}", "{a: [b]}", "\n  ", '"\\n---\\n"'],
];

export const target: Target = {
  make: (dice) => ({ name: "SKILL.md", bytes: Buffer.from(mutateText(dice, dice.pick(SAMPLES), WORDS)) }),
  check({ bytes }) {
    const text = String(bytes);
    const { fields } = readFrontMatter(text);
    for (const key of ["name", "description"]) ok(["string", "undefined"].includes(typeof fields[key]), key);
    const file = splitFrontMatter(text);
    deepEqual(splitFrontMatter(joinFrontMatter(file)).rest, file.rest, "joining the parts changes the body");
    equal(withCarriedFields(text, text), text);
    isOffered(new Map([[PATH, text]]), PATH);
    withNeededFields("subagents/sums.md", text, "gemini");
    const { description } = describe(PATH, "sums", text, undefined);
    const written = readFrontMatter(withFrontMatter({ description }, "Body"));
    deepEqual([String(written.fields.description).trim(), written.body], [description, "Body"], "written and read");

    const strict = parseFrontMatter(text);
    if ("problems" in strict) {
      ok(strict.problems.length > 0 && strict.problems.every((problem) => !problem.includes("\n")));
      return "refused";
    }
    ok(String(fields.description ?? "").trim(), "an admitted skill is loaded with no description");
    return "admitted";
  },
};
