// The model is scripted: this shows wiring, never a gain.
import { existsSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { FORMAT_VERSION } from "../../events/message.ts";
import { eventText } from "../../services/outputs/event-text.ts";
import { GOOD, ids, learnProject, play } from "../client/learn/learnings.ts";
import { eventSchema } from "../docs/generated/event-schema.ts";
import { SCRIPTED } from "../support/project.ts";

const settings = { agents: { solver: { ...SCRIPTED, maxUsd: 0.1 } } };
const { project } = await learnProject(ids("train", 2), ids("unseen", 5), { settings });
project.agent.usd = 0.1;
project.agent.script = play;
const SMALL = ["--candidates", "2", "--repeats", "1"];
const read = (name: string) => readFileSync(project.path(name), "utf8");

async function cli(code: number, ...args: string[]) {
  const result = await project.cli(args);
  assert.is(result.exitCode, code, result.stderr + result.stdout);
  return result;
}

test("the plan gives the split, each step and what is held back, and takes only learn's flags", async () => {
  const { stdout } = await cli(0, "plan", "--learn", ...SMALL, "--budget-usd", "20");
  assert.match(stdout, /learn from 2 tasks, and test on 5 others.*For the test.*sums\/unseen5/s);
  assert.match(stdout, /\npractise +2 .*\ndistil +2 +2 .*\nrace: heat .*\nrace: final .*\ntest +5 +20 /);
  assert.match(stdout, /held back for the test.*would show 5 points/s);
  assert.match((await cli(0, "plan", "--learn", "--budget-usd", "0.5")).stdout, "more than the budget has left");
  assert.match((await cli(1, "plan", "--rounds", "2")).stderr, "--rounds: is a flag of learn; add --learn");
  assert.match((await cli(1, "plan", "--learn", "--extend")).stderr, "--extend: is no flag of learn");
  assert.is(project.agent.calls.length, 0);
});

test("a pause exits 3 and writes both files, and resume names each step and leads with the verdict", async () => {
  const files = ["--markdown", "summary.md", "--junit", "junit.xml"];
  const paused = await cli(3, "learn", ...SMALL, "--fail-on", "not-better", "--budget-usd", "2", ...files);
  assert.match(paused.stdout, /^No verdict yet: tasks-learn is paused.*as far as the practice.*harness2 resume/s);
  assert.match(read("summary.md"), /^## No verdict yet/);
  assert.match(read("junit.xml"), 'name="harness2 learn" tests="1" failures="0" errors="1"');
  assert.not(existsSync(project.path("runs/tasks-learn/learned")));

  const { stdout, stderr } = await cli(0, "resume", "--budget-usd", "20");
  assert.match(stderr, /Round 1: practising.*distilling.*distil1 .* heat.*distil2 .* final.*Testing the learned/s);
  assert.not.match(stderr, "learning: ok");
  assert.match(stdout, /^Better: .*Cost per task: \$0.10 .*passed.*harness2 apply --run tasks-learn --to DIR/s);
  assert.match(stdout, `${GOOD} (from 2 tasks: sums/train1, sums/train2)`);
  assert.is((await cli(0, "status")).stdout, stdout);
});

test("apply with no task shows the diff, and writes it when told to", async () => {
  assert.match((await cli(1, "apply", "--to", "harness")).stdout, `+${GOOD}`);
  await cli(0, "apply", "--to", "harness", "--yes");
  assert.is(read("harness/guardrails.md"), `${GOOD}\n`);
});

test("learn's events have words, and the schema fits every event", async () => {
  const own = await project.events({ task: "learning", type: "part.ended,learning" });
  assert.equal(own.slice(-4).map(eventText), [
    "round 1, heat of distil1, distil2: distil2 won",
    "round 1, final of distil2: distil2 won",
    "test: better",
    "adopted distil2 in round 1",
  ]);
  const isValid = new Ajv2020({ allowUnionTypes: true }).compile(eventSchema());
  const envelope = { version: FORMAT_VERSION, method: { name: "learn", version: 1 }, time: 0, previous: null };
  for (const { task, type, data } of await project.events())
    assert.ok(isValid({ ...envelope, task, events: [{ type, ...data }] }), type);
});

test("with nothing to learn it says so, and that nothing was tested", async () => {
  const { stdout } = await cli(0, "learn", ...SMALL, "--fail-on", "not-better");
  assert.match(stdout, /^Unchanged: the practice found nothing to learn\n.*nothing to test.*no new harness to stop/s);
  assert.not(existsSync(project.path("runs/tasks-learn/learned")));
  assert.match((await cli(1, "apply", "--to", "harness", "--unproven")).stderr, "has no new harness to apply");
});

test.run();
