import { test } from "uvu";
import * as assert from "uvu/assert";
import {
  plannedBases,
  plannedControl,
  plannedRounds,
  plannedStages,
  promptsOfMode,
  rolloutOfCandidate,
} from "../../services/projections/refine/shape.ts";
import { opening } from "../machines/driver.ts";

const inputsWith = (changes) => opening({ k: 2, ...changes }).inputs;
const idsOf = (calls) => calls.map(({ id }) => id);

test("the charts give each mode's stages in the order of its plan", () => {
  const inputs = inputsWith({ modes: ["parallel"] });
  assert.equal(plannedStages(inputs, "parallel"), ["inv1", "inv2", "dom1", "dom2", "agg1", "agg2"]);
  assert.equal(plannedRounds(inputs, "sequential"), [
    { invariant: ["inv1"], domain: ["dom1"], compositions: ["c1"] },
    { invariant: ["inv2"], domain: ["dom2"], compositions: ["c2"] },
  ]);
});

test("the bases are the first of the control's rollouts, and a candidate leads to its rollout", () => {
  const inputs = inputsWith({ k: 1, control: true });
  assert.equal(idsOf(plannedBases(inputs)), ["base1"]);
  assert.equal(idsOf(plannedControl(inputs)), ["base1", "base2", "base3", "base4", "best-of-n/select"]);
  const candidates = [rolloutOfCandidate(inputs, "sequential", "c1"), rolloutOfCandidate(inputs, "best-of-n", "base3")];
  assert.equal(idsOf(candidates), ["sequential/c1/rollout", "base3"]);
});

test("a prompt counts as read only where a call reads it", () => {
  const common = ["solve", "propose-invariant", "propose-domain"];
  assert.equal(promptsOfMode(inputsWith({ k: 1, library: false }), "parallel"), [...common, "compose"]);
  assert.equal(promptsOfMode(inputsWith({}), "sequential"), [...common, "compose-round", "select", "reflect"]);
});

test.run();
