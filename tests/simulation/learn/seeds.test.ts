import { test } from "uvu";
import * as assert from "uvu/assert";
import { describeFailure, simulateMany } from "../simulate.ts";
import { wholeLearning } from "./simulate.ts";

const SEEDS = 20;
const HARD_CASES = [
  ...["coordinatorCrash", "workerDeath", "operator.kill", "budgetRaised", "cutShort", "distillerFailed"],
  ...["grades", "selector", "heat", "merged", "repaired", "tested", "comparedWithUndisturbed"],
];

test(`${SEEDS} whole learnings hold every invariant, and between them meet every hard case`, async () => {
  const { failures, reached } = await simulateMany(SEEDS, undefined, wholeLearning);
  assert.equal(
    failures.map((trial) => describeFailure(trial, wholeLearning)),
    [],
  );
  assert.equal(
    HARD_CASES.filter((name) => !reached.has(name)),
    [],
  );
});

test.run();
