import { test } from "uvu";
import * as assert from "uvu/assert";
import { answerTo } from "../../services/decisions/commands.ts";
import { answerToAsking, sliceAsked } from "../../services/decisions/slices.ts";
import { failure, given } from "./given.ts";

// Each task is three calls in a row, and no call has a maxUsd.

const sliced = (budgetUsd, ids = ["a", "b"]) => given({ ids, budgetUsd, solver: { maxUsd: undefined } });
const asking = ({ type, launch, attached, ...claim }, slice, usedUsd, leastUsd, wantedUsd) => ({
  type: "askForSlice",
  ...claim,
  slice,
  usedUsd,
  leastUsd,
  wantedUsd,
});
const ledgerOf = (run) => run.state.record.ledger;

async function ask(run, ...asked) {
  run.logged(sliceAsked(ledgerOf(run), asking(...asked)));
  await run.settled();
}

/** By claim, what each attempt has been told. One that waits is not there. */
const told = (run) => Object.fromEntries(run.agenda.funded.map(({ claim, usd }) => [claim, usd]));

test("a call takes slices only when it has no maxUsd and the run has a budget", async () => {
  const isSliced = (run) => answerTo(run.state, run.scope, run.holding("a leg1")).sliced;
  assert.is(isSliced(await sliced(5)), true);
  assert.is(isSliced(await sliced(null)), undefined);
  assert.is(isSliced(await given({ budgetUsd: 5 })), undefined);
});

test("a call waits for its slice while another may leave money over, and then gets all of it", async () => {
  const run = await sliced(3);
  const [a, b] = [run.holding("a leg1"), run.holding("b leg1")];
  await ask(run, a, 1, 0, 0.1, 2);
  await ask(run, b, 1, 0, 0.1, 2);
  assert.equal(told(run), { "a leg1 1": 2 });
  run.when(run.report(a, { usd: 0.5 }));
  await run.settled();
  assert.equal(told(run), { "b leg1 1": 2 });
});

test("no new call starts while one waits for a slice", async () => {
  const run = await sliced(3, ["a", "b", "c"]);
  const [a, b, c] = ["a", "b", "c"].map((task) => run.holding(`${task} leg1`));
  await ask(run, a, 1, 0, 0.1, 2);
  await ask(run, b, 1, 0, 0.1, 2);
  run.when(run.report(c, { usd: 0 }));
  assert.equal((await run.settled()).offered, []);
});

test("when every call waits, the one that has used most gets what is left", async () => {
  const run = await sliced(3);
  const [a, b] = [run.holding("a leg1"), run.holding("b leg1")];
  await ask(run, a, 1, 0, 0.1, 1.5);
  await ask(run, b, 1, 0, 0.1, 1.5);
  await ask(run, a, 2, 0.5, 0.6, 4);
  await ask(run, b, 2, 1, 1.1, 4);
  assert.equal(told(run), { "b leg1 1": 2.5 });
});

test("a call that the budget cannot carry on pauses the run, fails no task, and is made again with more", async () => {
  const run = await sliced(1, ["a"]);
  const a = run.holding("a leg1");
  await ask(run, a, 1, 0, 0.1, 1);
  await ask(run, a, 2, 0.95, 1.05, 2);
  assert.equal(told(run), { "a leg1 1": null });
  run.when(run.report(a, { usd: 0.95, outcome: failure("budget") }));
  assert.is((await run.settled()).agenda.end, "paused");
  await run.launched({ budgetUsd: 9, solver: { maxUsd: undefined } });
  assert.equal(await run.workedOff(), ["a leg1", "a leg2", "a leg3"]);
});

test("no call starts that, at the mean so far, the budget would not carry to its end", async () => {
  const run = await sliced(2.5, ["a"]);
  assert.equal(await run.workedOff(), ["a leg1", "a leg2"]);
  assert.equal(run.events.at(-1).reason, { code: "budget-spent", spentUsd: 2, budgetUsd: 2.5, nextUsd: 1 });
});

test("a call in flight is still funded while the run pauses", async () => {
  const run = await sliced(3);
  const a = run.holding("a leg1");
  await ask(run.stopping("paused"), a, 1, 0, 0.1, 2);
  assert.equal([told(run), run.agenda.end], [{ "a leg1 1": 2 }, undefined]);
});

test("an interrupted launch grants no slice, since judging may now spend what is left, and the next launch does", async () => {
  const run = await sliced(3);
  const a = run.holding("a leg1");
  await ask(run.stopping("interrupted"), a, 1, 0, 0.1, 2);
  assert.equal([told(run), run.agenda.end], [{}, "interrupted"]);
  await run.launched({ budgetUsd: 3, solver: { maxUsd: undefined } });
  assert.equal(told(run), { "a leg1 1": 2 });
});

test("a request that comes twice is logged once, and gets the same answer", async () => {
  const run = await sliced(3);
  const a = run.holding("a leg1");
  await ask(run, a, 1, 0, 0.1, 2);
  const again = asking(a, 1, 0, 0.1, 2);
  assert.equal([sliceAsked(ledgerOf(run), again), answerToAsking(ledgerOf(run), again).usd], [[], 2]);
});

test("a lost call is charged its slice and gets no more, and a late report gives the difference back", async () => {
  const run = await sliced(3);
  const a = run.holding("a leg1");
  await ask(run, a, 1, 0, 0.1, 2);
  run.lost(a);
  assert.equal([ledgerOf(run).total.assumedUsd, answerToAsking(ledgerOf(run), asking(a, 2, 1, 1.1, 3)).usd], [2, null]);
  run.when(run.report(a, { usd: 0.25 }));
  assert.equal([ledgerOf(run).total.usd, ledgerOf(run).total.assumedUsd], [0.25, 0]);
});

test("a call whose lease is lost while it waits for a slice is told that it gets none", async () => {
  const run = await sliced(3);
  const [a, b] = [run.holding("a leg1"), run.holding("b leg1")];
  await ask(run, a, 1, 0, 0.1, 2);
  await ask(run, b, 1, 0, 0.1, 2);
  run.lost(b);
  assert.equal(told(run), { "a leg1 1": 2, "b leg1 1": null });
});

test("before any cost is known, a small budget starts one task and not the beginnings of all", async () => {
  const solver = { maxUsd: undefined, price: { input: 3, output: 15 } };
  for (const budgetUsd of [0.01, 1])
    assert.equal((await given({ ids: [..."abcdefgh"], budgetUsd, solver })).offered, ["a leg1"]);
});

test("a lost request is charged its own bound, and not the call's maxUsd", async () => {
  const run = await given({ budgetUsd: 10 });
  const report = run.report(run.holding("a leg1"), { usd: 0.25 });
  run.when({ ...report, spend: { ...report.spend, unknown: true, unknownAtMostUsd: 0.125 } });
  assert.equal([ledgerOf(run).total.usd, ledgerOf(run).total.assumedUsd], [0.375, 0.125]);
});

test.run();
