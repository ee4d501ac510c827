import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { UserError } from "../../services/base/user-error.ts";
import { defaultHarness, loadBaseHarness } from "../../services/harness/base-harness.ts";
import { asText, folderWith, RULES, SYSTEM, skill } from "./folders.ts";

const load = async (directory) => asText(await loadBaseHarness(directory, RULES));

test("the default harness passes admission unchanged", async () => {
  assert.equal(await load(folderWith(asText(defaultHarness()))), asText(defaultHarness()));
});

test("a harness saved on Windows and reached through a link equals a clean one", async () => {
  const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const clean = { ...SYSTEM, ...skill("tax"), "scripts/run.sh": "#!/bin/sh\ntrue\n" };
  const saved = folderWith({
    "System.MD": windows(clean["system.md"]),
    "Skills/tax/skill.md": windows(clean["skills/tax/SKILL.md"]),
    "scripts/run.sh": windows(clean["scripts/run.sh"]),
    "Thumbs.db": "x",
  });
  const link = join(folderWith({}), "mon harnais é");
  symlinkSync(saved, link);
  assert.equal(await load(`${link}/`), await load(folderWith(clean)));
});

test("a user's own quoted key is no leak", async () => {
  const harness = { "system.md": 'Report the "pass_rate".' };
  assert.equal(await load(folderWith(harness)), harness);
});

test("an invalid harness is one line with the place and the fix", async () => {
  const strays = Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, ""]));
  for (const [directory, message] of [
    [folderWith({ ...SYSTEM, "README.md": "Mine." }), /README.md: is not part of a harness; remove it/],
    [folderWith({ "system.md": Buffer.from("\uFEFFHello", "utf16le") }), /system.md: .* save it as UTF-8/],
    [folderWith({ ...SYSTEM, "skills/Tax Law/SKILL.md": "x" }), /skills\/Tax Law: rename it/],
    [folderWith({ "scripts/a.js": "(" }), /scripts\/a.js: is not valid JavaScript/],
    [folderWith(strays), /c: .*there are more problems\)$/],
    [folderWith({}), /is empty; add a system.md/],
    [join(folderWith({}), "typo"), /was not found; point harness/],
    [join(folderWith(SYSTEM), "system.md"), /is a file; point harness/],
  ]) {
    const error = await load(directory).catch((thrown) => thrown);
    assert.instance(error, UserError);
    assert.match(error.message, message);
    assert.ok(error.message.includes(directory) && !error.message.includes("\n"));
  }
});

test.run();
