// A few of the seeds that `npm run planted` counts. The agents are scripted: this shows the procedure, never a gain.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { talliesOf } from "./rates.ts";
import { harnessOf, rulesIn } from "./rules.ts";
import { learnIn } from "./trial.ts";

const SEEDS = 12;
const sizes = { train: 40, test: 40, trueRules: 1 };

test("with nothing to learn, harnesses that won a race by luck reach the test, and hardly any is called better", async () => {
  const [{ better, unchanged }] = await talliesOf({ ...sizes, gain: 0 }, SEEDS);
  assert.ok(unchanged < SEEDS - 1, `${unchanged} were never tested`);
  assert.ok(better <= 1, `${better} are better`);
});

test("a true gain of 20 points is mostly found, and the harmful rules that were distilled are not kept", async () => {
  const [{ better, harmDistilled, harmKept }] = await talliesOf({ ...sizes, gain: 0.2 }, SEEDS);
  assert.ok(better >= SEEDS * 0.7, `${better} are better`);
  assert.equal([harmDistilled > 0, harmKept], [true, 0]);
});

test("20 training and 20 test tasks take 383 calls, where triage stops none and every candidate differs", async () => {
  const meddle = (agents, blobs) => async (brief, key, scope) => {
    const outcome = await agents(brief, key, scope);
    if ("refine" in outcome) return { ...outcome, refine: true };
    if (outcome.kind !== "edit") return outcome;
    const rules = [...(await rulesIn(blobs, brief.harness)), "true 1", `useless ${key}`];
    return { ...outcome, harness: await harnessOf(blobs, rules) };
  };
  const [{ calls }] = await learnIn({ gain: 0.3, trueRules: 1, train: 20, test: 20, meddle }, 1);
  const { grading: _, ...byStep } = calls;
  assert.equal(byStep, { practise: 200, distil: 3, heat: 40, final: 20, test: 120 });
});

test.run();
