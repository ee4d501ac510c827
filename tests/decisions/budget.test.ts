import { test } from "uvu";
import * as assert from "uvu/assert";
import { given, typesOf } from "./given.ts";

// Each task is three calls in a row, of at most $1 each.

test("given no budget, every waiting call is offered and nothing is reserved", async () => {
  const run = await given({ ids: ["a", "b"] });
  assert.equal(run.offered, ["a leg1", "b leg1"]);
  assert.not(typesOf(run.events).includes("budget.reserved"));
});

test("given money for one task, only that task starts, and it is finished", async () => {
  const run = await given({ ids: ["a", "b"], budgetUsd: 3 });
  assert.equal(await run.workedOff(), ["a leg1", "a leg2", "a leg3"]);
  assert.equal(run.events.at(-1).reason, { code: "budget-spent", spentUsd: 3, budgetUsd: 3, nextUsd: 1 });
  assert.is(run.agenda.end, "paused");
});

test("given money that the first task cannot need, the second gets it at once", async () => {
  assert.equal((await given({ ids: ["a", "b"], budgetUsd: 4 })).offered, ["a leg1", "b leg1"]);
});

test("when a call costs less than its maximum, the rest is free for others", async () => {
  const run = await given({ ids: ["a", "b"], budgetUsd: 3 });
  await run.answered("a leg1", { usd: 0 });
  assert.equal(run.offered, ["a leg2", "b leg1"]);
});

test("when a call with no reservation is claimed, nothing happens", async () => {
  const run = await given({ ids: ["a", "b"], budgetUsd: 3 });
  assert.equal(run.when(run.claim("b leg1")), []);
});

test("given a call in flight that holds the last dollar, the run waits and does not pause", async () => {
  const run = await given({ ids: ["a", "b"], budgetUsd: 1 });
  run.holding("a leg1");
  assert.equal([run.agenda.runEvents, run.offered, run.agenda.end], [[], [], undefined]);
});

test("when a lease is lost, its maximum is spent, and a late report gives the difference back", async () => {
  const run = await given({ budgetUsd: 1.5 });
  const claim = run.holding("a leg1");
  run.lost(claim);
  assert.is(run.agenda.runEvents[0].reason.code, "budget-spent");
  run.when(run.report(claim, { usd: 0.25 }));
  assert.equal(typesOf(run.agenda.runEvents), ["budget.reserved"]);
});

test("given money spent in the run's other log, it counts against the budget", async () => {
  const run = await given({ budgetUsd: 10, spentElsewhereUsd: 8.5 });
  assert.equal(await run.workedOff(), ["a leg1"]);
  assert.is(run.events.at(-1).reason.spentUsd, 9.5);
});

test("given an earlier launch's spend, a new launch has only what is left", async () => {
  const run = await given({ budgetUsd: 1 });
  await run.workedOff();
  assert.equal(await (await run.launched({ budgetUsd: 2 })).workedOff(), ["a leg2"]);
});

test.run();
