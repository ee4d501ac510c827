import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { assertRefused, harness2, start } from "../../cli/command-line.ts";
import { assertExcerpt } from "../../docs/excerpt.ts";
import { blocksOf } from "../../docs/pages.ts";
import { scratch } from "../../support/scratch.ts";
import { project } from "../settings/project.ts";

const parent = scratch("demo");
const runs = join(parent, "harness2-demo", "runs");

test("the demo runs six tasks on a stand-in, tells what happened, and learns one harness", async () => {
  const { code, stdout, stderr } = await harness2(parent, "demo");
  assert.is(code, 0, stderr + stdout);
  assert.match(stderr, "rule-based stand-in");
  for (const text of [
    "6 of 6 tasks ok",
    "An edit was rejected, then repaired",
    "A lesson reached a later task",
    "+Count identical rows once.",
    "+Read an amount in brackets as negative.",
    "Better: the learned harness beats your harness",
    "5 won, 1 tied, 0 lost",
    "The model was a rule-based stand-in",
    "The results are in harness2-demo/runs/",
    "To use a real model",
    " ui --config harness2-demo/harness2.yaml",
    " ui --config harness2-demo/learn/harness2.yaml",
  ]) {
    assert.match(stdout, text);
  }
  // One training task needs this rule, which is too little support.
  assert.not.match(stdout, "+Treat labels");
  assertExcerpt(stdout, blocksOf("README.md", "text")[0]);
});

test("run again, it restores deleted results with no call, whatever model the environment names", async () => {
  rmSync(runs, { recursive: true, force: true });
  const env = { HARNESS2_SOLVER_MODEL: "anthropic/some-model" };
  const { code, stdout, stderr } = await start(parent, ["demo", "--json"], { env }).ended;
  assert.is(code, 0, stderr);
  const { spend, tasks, results, learning } = JSON.parse(stdout);
  assert.equal([spend.newCalls, spend.usd, tasks.length], [0, 0, 6]);
  assert.equal([learning.verdict, learning.spend.newCalls], ["better", 0]);
  for (const { reused, modes } of tasks) {
    assert.ok(reused);
    for (const { selection } of [modes.parallel, modes.sequential]) {
      assert.equal([selection.ok, selection.fallback], [true, false]);
      const output = join(results, selection.output);
      assert.match(readFileSync(join(output, readdirSync(output)[0]), "utf8"), /,\d/);
    }
  }
});

test("it refuses a folder of the user's, and settings that would spend money", async () => {
  const own = project({ "notes.txt": "mine" });
  assertRefused(await harness2(own, "demo", "."), /not the demo's/);
  assert.equal(readdirSync(own), ["notes.txt"]);
  const edited = project({ ".harness2-demo": "", "harness2.yaml": "model: anthropic/some-model\n" });
  assertRefused(await harness2(edited, "demo", "."), /other than the stand-in/);
});

test.run();
