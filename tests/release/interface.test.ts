import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createPatch } from "diff";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { currentInterface, SNAPSHOTS } from "./interface.ts";

const current = currentInterface();

for (const [name, text] of Object.entries(current)) {
  test(`the interface is as ${name} promises`, () => {
    const promised = readFileSync(join(SNAPSHOTS, name), "utf8");
    const advice = 'If docs/compatibility.md allows this change, accept it with "npm run interface".';
    if (text !== promised) assert.unreachable(`${createPatch(name, promised, text)}\n${advice}`);
  });
}

test("every command's JSON has a known shape, so that a change to it shows", () => {
  assert.not.match(current["json.txt"], /[:<|] ?(any|unknown)\b/);
  assert.equal(current["json.txt"].match(/^.*(?=: nothing$)/gm), ["serve", "worker"]);
});

test.run();
