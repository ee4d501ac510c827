import { test } from "uvu";
import * as assert from "uvu/assert";
import { answerTo } from "../../services/decisions/commands.ts";
import { failure, given, typesOf } from "./given.ts";

test("when the lease's holder reports, the call ends and the next is asked for, in one decision", async () => {
  const run = await given();
  const events = run.when(run.report(run.holding("a leg1")));
  assert.equal(typesOf(events), ["call.reported", "call.ended", "call.requested"]);
});

test("when a report comes twice, nothing happens the second time", async () => {
  const run = await given();
  const report = run.report(run.holding("a leg1"));
  run.when(report);
  assert.equal([run.when(report), run.state.record.ledger.total.usd], [[], 1]);
});

test("when a report comes for an attempt that was never granted, nothing happens", async () => {
  const run = await given();
  assert.equal(run.when(run.report(run.claim("a leg1"))), []);
});

test("given a replaced attempt, its report counts once as spend, and its successor's is the result", async () => {
  const run = await given();
  const first = run.holding("a leg1");
  run.lost(first);
  const second = run.holding("a leg1");
  assert.equal(typesOf(run.when(run.report(first, { usd: 0.25 }))), ["call.refused"]);
  assert.equal(run.when(run.report(first, { usd: 0.25 })), []);
  assert.is(run.when(run.report(second, { usd: 0.5 }))[1].type, "call.ended");
  assert.is(run.state.record.ledger.total.usd, 0.75);
});

test("given a call in flight from the launch before, a new pass waits for its result and reuses it", async () => {
  const run = await (await given()).answered("a leg1", { outcome: failure() });
  const claim = run.holding("a leg2");
  await run.launched();
  assert.equal(run.offered, []);
  run.when(run.report(claim));
  assert.equal(await (await run.settled()).workedOff(), ["a leg1", "a leg3"]);
});

test("given a new pass, a report for the old one is only spend", async () => {
  const run = await given();
  const claim = run.holding("a leg1");
  run.lost(claim);
  await run.launched({ prompt: "Walk." });
  assert.equal(typesOf(run.when(run.report(claim))), ["call.refused"]);
});

test("given a new launch, another machine's call goes on, and one of the old launcher's own is offered again", async () => {
  const run = await given({ ids: ["a", "b"] });
  const [remote] = [run.holding("a leg1"), run.holding("b leg1", { attached: true })];
  await run.launched({ ids: ["a", "b"] });
  assert.equal(run.offered, ["b leg1"]);
  assert.is(run.when(run.report(remote))[0].type, "call.reported");
});

test("when two workers claim one call, the first is granted, also if it asks again, and the second declined", async () => {
  const run = await given();
  const [first, second] = [run.holding("a leg1"), run.claim("a leg1", { claim: "other" })];
  assert.equal([run.when(second), run.when(first)], [[], []]);
  assert.equal(
    [first, second].map((claim) => answerTo(run.state, run.scope, claim).type),
    ["granted", "declined"],
  );
});

test("given a run that is pausing, no claim is granted, and it ends when the call in flight has reported", async () => {
  const run = await given({ ids: ["a", "b"] });
  const [held, late] = [run.holding("a leg1"), run.claim("b leg1")];
  run.stopping("paused");
  assert.equal([run.when(late), run.agenda.end, run.agenda.revoke], [[], undefined, []]);
  run.when(run.report(held));
  assert.is(run.agenda.end, "paused");
});

test("when a key is refused, the run pauses and the task does not fail", async () => {
  const run = await (await given()).answered("a leg1", { outcome: failure("credentials") });
  assert.equal(run.codesOfLast("launch.stopping"), ["call-blocked"]);
  assert.is(run.state.record.tasks.get("a").pass.status, null);
});

test.run();
