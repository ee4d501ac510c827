import { test } from "uvu";
import * as assert from "uvu/assert";
import { launchOf } from "../simulation/scenario.ts";
import { failure, Given, given } from "./given.ts";

const PROJECT = { shape: { k: 2, modes: ["parallel"] }, domains: ["tax", "tax"] };
const refining = () => new Given(async (_, { draft = null }) => launchOf(PROJECT, { budgetUsd: null, draft }));
const rowsOf = ({ tasks }) =>
  tasks.map(({ action, calls, causeCodes }) => [action, calls.min, calls.max, causeCodes.map(({ code }) => code)]);

test("given no log, the plan has every call that the run then makes, and no price yet", async () => {
  const run = refining();
  const plan = await run.planned();
  assert.equal(rowsOf(plan), Array(2).fill(["will run", 16, 16, ["not-run"]]));
  assert.equal([plan.usd, plan.ceilingUsd, run.events], [null, 32, []]);
  assert.is((await (await run.launched()).workedOff()).length, 32);
});

test("given a finished run and no change, all is reused", async () => {
  const run = await refining().launched();
  await run.workedOff();
  assert.equal(rowsOf(await run.planned()), Array(2).fill(["reused", 0, 0, []]));
});

test("when the reflector's prompt changes, a task pays for one call, and the next may pay for all but its bases", async () => {
  const run = await refining().launched();
  await run.workedOff();
  const plan = await run.planned({ draft: "reflect" });
  assert.equal(rowsOf(plan), [
    ["will run", 1, 1, ["prompt-changed"]],
    ["will run", 1, 14, ["prompt-changed"]],
  ]);
  assert.equal([plan.tasks[0].causes, plan.usd], [["reflect.md changed"], { min: 2, max: 15 }]);
  assert.is((await (await run.launched({ draft: "reflect" })).workedOff()).length, 15);
});

test("given a task whose lesson may change, the finished task after it may run", async () => {
  const run = await refining().launched();
  await run.workedOff({ "tax/0 parallel/reflect": { outcome: failure() } });
  assert.equal(rowsOf(await run.planned()), [
    ["will run", 1, 1, ["ended-badly", "unusable"]],
    ["may run", 0, 14, ["lesson-may-change"]],
  ]);
});

test("given an unfinished task, only what is left is planned, at the mean cost so far", async () => {
  const run = await (await given()).answered("a leg1", { usd: 0.5 });
  const plan = await run.planned();
  assert.equal(
    [rowsOf(plan), plan.usd, plan.spentUsd],
    [[["will run", 1, 2, ["unfinished"]]], { min: 0.5, max: 1 }, 0.5],
  );
});

test.run();
