import { test } from "uvu";
import * as assert from "uvu/assert";
import { COMPARE } from "../../events/compare/terms.ts";
import { digestOf } from "../../events/digest.ts";
import { MAX_LOSSES } from "../../machines/call.ts";
import { signOfPair } from "../../machines/compare/pairs.ts";
import { briefFor } from "../../machines/pass.ts";
import { passOf } from "../../services/decisions/state.ts";
import { notesOfComparison } from "../../services/projections/compare/method.ts";
import { outputsToGrade } from "../../services/projections/deliveries.ts";
import { pinRelay } from "../support/relay-method.ts";
import { failure, Given } from "./given.ts";

async function pinCompare(
  blobs,
  { sides = ["new", "old"], upcoming = undefined, repeats = 1, by = "selector", draw = 0, solver: limits = {} } = {},
) {
  const { pins, tasks } = await pinRelay(blobs, { solver: limits });
  const { solver } = pins.agents;
  const entrants = sides.map((name, index) => ({
    side: ["candidate", "baseline"][index],
    harness: digestOf(name),
    draw,
  }));
  const rules = { deliverable: "files", answerKeyPaths: [], requiredPhrases: [], guidance: "" };
  const unread = { described: [], draws: {}, fresh: false, confidence: 0.9, failOn: null, selector: solver };
  const prompts = { ...pins.prompts, compare: pins.prompts.solve };
  return {
    pins: {
      ...pins,
      ...unread,
      method: COMPARE,
      entrants,
      ...(upcoming && { upcoming: upcoming.map((name) => ({ harness: digestOf(name), draw })) }),
      repeats,
      by,
      rules,
      prompts,
      agents: { solver, selector: solver },
    },
    tasks,
  };
}

const comparing = (settings = {}) => new Given(pinCompare).launched(settings);
const choosing = (first, second) =>
  Object.fromEntries(
    [first, second].map((id, index) => [`a repeat1/order${index + 1}`, { outcome: { kind: "choice", id, why: "" } }]),
  );
const compared = (run) => run.events.findLast(({ type }) => type === "sides.compared");
const statusOf = (run) => run.events.findLast(({ type }) => type === "task.ended").status;
const crash = { outcome: failure() };

test("a side wins a pair only when both orders say so", () => {
  const signs = ["A", "B", "TIE"].map((first) => ["A", "B", "TIE"].map((second) => signOfPair(first, second)));
  assert.equal(signs, [
    [0, 1, 0],
    [-1, 0, 0],
    [0, 0, 0],
  ]);
});

test("both sides' rollouts are offered together, and no brief names a side", async () => {
  const run = await comparing({ repeats: 2 });
  assert.equal(run.offered, ["a candidate/repeat1", "a baseline/repeat1", "a candidate/repeat2", "a baseline/repeat2"]);
  for (const name of run.offered) await run.answered(name);
  const pass = passOf(run.state, "a");
  const briefs = [...pass.calls.keys()].map((call) => briefFor(pass, call));
  assert.not.match(JSON.stringify(briefs), /candidate\b|baseline|order/);
  const [first, second] = briefs.slice(4).map(({ candidates }) => candidates.map(({ content }) => content));
  assert.equal([briefs.length, first], [8, second.toReversed()]);
});

test("orders that disagree make a tie, and are counted", async () => {
  const run = await comparing();
  await run.workedOff(choosing("A", "A"));
  const { signs, shown, disagreed } = compared(run);
  assert.equal([signs, shown, disagreed], [[0], 1, 1]);
});

test("swapping the sides costs no call, and turns the sign", async () => {
  const run = await comparing();
  await run.workedOff(choosing("A", "B"));
  assert.equal(compared(run).signs, [1]);
  await run.launched({ sides: ["old", "new"] });
  assert.equal([run.offered, compared(run).signs], [[], [-1]]);
});

test("a new candidate, more repeats and a new draw each pay only for what is new", async () => {
  const run = await comparing({ by: "grades" });
  await run.workedOff();
  const callsWith = async (settings) =>
    (await run.launched({ by: "grades", sides: ["newer", "new"], ...settings })).workedOff();
  assert.equal(await callsWith({}), ["a candidate/repeat1"]);
  assert.equal(await callsWith({ repeats: 2 }), ["a candidate/repeat2", "a baseline/repeat2"]);
  assert.equal(await callsWith({ sides: ["old"] }), []);
  assert.equal(await callsWith({ draw: 1 }), ["a candidate/repeat1", "a baseline/repeat1"]);
});

test("upcoming candidates are rolled out and graded with the first, and their own launches make no call", async () => {
  const run = await comparing({ by: "grades", upcoming: ["second", "third"] });
  assert.equal(run.offered, [
    "a candidate/repeat1",
    "a baseline/repeat1",
    "a upcoming1/repeat1",
    "a upcoming2/repeat1",
  ]);
  await run.workedOff({ "a upcoming2/repeat1": crash });
  const toGrade = [...outputsToGrade(run.state.record, run.scope).values()].flat();
  const [[first], [current]] = compared(run).outputs;
  assert.equal(notesOfComparison(run.state.record.tasks.get("a").pass), []);
  const outputsOf = async (name) => {
    await run.launched({ by: "grades", sides: [name, "old"] });
    assert.equal(run.offered, []);
    return compared(run).outputs.flat();
  };
  const [second] = await outputsOf("second");
  assert.equal(toGrade, [first, current, second]);
  assert.equal(await outputsOf("third"), [null, current]);
});

test("what befalls an upcoming candidate does not change the comparison that it is rolled out with", async () => {
  const run = await comparing({ by: "grades", upcoming: ["second"] });
  for (let loss = 0; loss < MAX_LOSSES; loss++) run.lost(run.holding("a upcoming1/repeat1"));
  await run.workedOff();
  assert.equal([compared(run).reason, statusOf(run)], [null, "ok"]);
  assert.equal((await run.launched({ by: "grades", sides: ["second", "old"] })).offered, ["a candidate/repeat1"]);

  const failing = await comparing({ by: "grades", upcoming: ["second"] });
  await failing.workedOff({ "a candidate/repeat1": crash, "a baseline/repeat1": crash });
  assert.is(compared(failing).reason.code, "all-failed");
});

test("a harness that crashes its agent loses with no selector, and is not given another try", async () => {
  const run = await comparing();
  assert.is((await run.workedOff({ "a candidate/repeat1": crash })).length, 2);
  assert.equal([compared(run).signs, compared(run).reason, statusOf(run)], [[-1], null, "ok"]);
  assert.equal((await run.launched({ repeats: 2 })).offered, ["a candidate/repeat2", "a baseline/repeat2"]);
});

test("a crash stays its harness's result through a pause", async () => {
  const run = await comparing();
  await run.answered("a candidate/repeat1", crash);
  assert.equal((await run.stopping("paused").launched()).offered, ["a baseline/repeat1"]);
});

test("one harness alone scores 0 where every rollout fails, and is tried again", async () => {
  const alone = { sides: ["new"], by: "grades" };
  const run = await comparing(alone);
  await run.workedOff({ "a candidate/repeat1": crash });
  assert.equal(
    [compared(run).outputs, compared(run).reason, (await run.launched(alone)).offered.length],
    [[[null]], null, 1],
  );
});

test("a rollout is made again when a limit is lowered below what it used, and not otherwise", async () => {
  const run = await comparing({ by: "grades" });
  await run.workedOff({ "a candidate/repeat1": { usd: 0.1 }, "a baseline/repeat1": { usd: 0.9 } });
  assert.equal((await run.launched({ by: "grades", solver: { maxUsd: 0.5 } })).offered, ["a baseline/repeat1"]);
});

test("a task whose every rollout fails is left out, and tried again by the next launch", async () => {
  const run = await comparing();
  await run.workedOff({ "a candidate/repeat1": crash, "a baseline/repeat1": crash });
  assert.equal([compared(run).reason.code, statusOf(run)], ["all-failed", "partial"]);
  assert.is((await run.launched()).offered.length, 2);
});

test("a rollout whose workers keep dying leaves its task out, and only it is made again", async () => {
  const run = await comparing();
  for (let loss = 0; loss < MAX_LOSSES; loss++) run.lost(run.holding("a candidate/repeat1"));
  assert.equal(await run.workedOff(), ["a baseline/repeat1"]);
  assert.is(compared(run).reason.code, "not-served");
  assert.equal((await run.launched()).offered, ["a candidate/repeat1"]);
});

test("a pair with no valid choice is no tie: it is missing, and only that showing is made again", async () => {
  const invalid = { "a repeat1/order2": { outcome: { kind: "invalid-choice", problem: "no id" } } };
  const [one, two] = [await comparing(), await comparing({ repeats: 2 })];
  for (const run of [one, two]) await run.workedOff(invalid);
  assert.equal(
    [compared(one).reason.code, compared(two).reason, compared(two).signs.length],
    ["pairs-undecided", null, 1],
  );
  assert.equal((await two.launched({ repeats: 2 })).offered, ["a repeat1/order2"]);
});

test.run();
