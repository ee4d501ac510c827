import { test } from "uvu";
import * as assert from "uvu/assert";
import { MAX_OPEN_QUESTIONS } from "../../machines/grade/task.ts";
import { MAX_OPEN_CALLS } from "../../services/decisions/turns.ts";
import { launchOf } from "../simulation/scenario.ts";
import { failure, Given } from "./given.ts";

const grading = (exam, domains) => new Given(async () => launchOf({ exam, domains }, { budgetUsd: null })).launched();

test("given a large rubric, a bounded number of calls is open, and every question is asked once", async () => {
  const run = await grading({ outputs: 2, criteria: MAX_OPEN_QUESTIONS }, ["all"]);
  assert.is(run.offered.length, MAX_OPEN_QUESTIONS);
  const asked = await run.workedOff({ "all/0 output1/criterion2": { outcome: failure("limit") } });
  assert.equal([asked.length, new Set(asked).size], [2 * MAX_OPEN_QUESTIONS, 2 * MAX_OPEN_QUESTIONS]);
  assert.equal(run.events.at(-1).errors, [{ code: "verdicts-missing", count: 1 }]);
  assert.equal(await (await run.launched()).workedOff(), ["all/0 output1/criterion2"]);
});

test("given many tasks, only so many are taken up as keep the workers busy", async () => {
  const run = await grading({ outputs: 1, criteria: MAX_OPEN_CALLS / 8 }, Array(12).fill("all"));
  assert.equal([run.state.open.size, run.offered.length], [8, MAX_OPEN_CALLS]);
});

test.run();
