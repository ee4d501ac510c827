import { test } from "uvu";
import * as assert from "uvu/assert";
import { digestOf } from "../../events/digest.ts";
import { failure, given } from "./given.ts";

const ALL = ["a leg1", "a leg2", "a leg3"];

async function finished(results = {}, settings = {}) {
  const run = await given(settings);
  await run.workedOff(results);
  return run;
}

const callsAfter = async (run, settings = {}) => (await run.launched(settings)).workedOff();

test("given a finished task and no change, its pass is kept and nothing is called", async () => {
  const run = await finished();
  assert.equal([await callsAfter(run), run.events.at(-1).type, run.agenda.end], [[], "pass.kept", "done"]);
});

test("given an unfinished task, its pass goes on where it was", async () => {
  const run = await (await given()).answered("a leg1");
  assert.equal(await callsAfter(run), ["a leg2", "a leg3"]);
  assert.is(run.state.record.tasks.get("a").pass.generation, 1);
});

test("given a failed call, it alone is made again", async () => {
  const run = await finished({ "a leg2": { outcome: failure() } });
  assert.equal(await callsAfter(run), ["a leg2"]);
  assert.equal(run.codesOfLast("pass.opened"), ["ended-badly", "unusable"]);
});

test("when a prompt changes, its calls are made again, and changing it back costs nothing", async () => {
  const run = await finished();
  assert.equal(await callsAfter(run, { prompt: "Walk." }), ALL);
  assert.equal(run.events.findLast(({ type }) => type === "call.requested").reason.parts, ["prompt"]);
  assert.equal(await callsAfter(run), []);
});

test("given --keep-stale, a changed prompt is recorded and keeps the pass, and a changed agent does not", async () => {
  const run = await finished();
  assert.equal(await callsAfter(run, { prompt: "Walk.", keepStale: true }), []);
  assert.equal(run.codesOfLast("pass.kept"), ["prompt-changed"]);
  assert.equal(await callsAfter(run, { solver: { model: "other" }, keepStale: true }), ALL);
});

test("when a launch pins a prompt that no call reads, the pass is kept", async () => {
  const run = await finished();
  const prompts = { ...run.scope.pins.prompts, added: digestOf("a new prompt") };
  assert.equal([await callsAfter(run, { prompts }), run.events.at(-1).type], [[], "pass.kept"]);
});

test("given a call that was stopped at a limit, only raising that limit makes it again", async () => {
  const run = await given();
  const { outcome } = run.report(run.claim("a leg1"));
  await run.workedOff({ "a leg1": { outcome: { ...outcome, stoppedAt: "maxTurns" } } });
  assert.equal(await callsAfter(run, { solver: { timeoutSeconds: 600 } }), []);
  assert.equal(await callsAfter(run, { solver: { maxTurns: 10 } }), ["a leg1"]);
  assert.equal(run.codesOfLast("pass.opened"), ["limit-raised"]);
});

test("given a delivered output that is gone, the call that made it is made again", async () => {
  const run = await finished();
  run.blobs.stored.delete(run.state.record.tasks.get("a").pass.output);
  assert.equal([await callsAfter(run), run.codesOfLast("pass.opened")], [["a leg3"], ["damaged"]]);
});

test.run();
