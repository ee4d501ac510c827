import { test } from "uvu";
import * as assert from "uvu/assert";
import { describeFailure, simulateMany } from "./simulate.ts";
import { FAULTS } from "./world.ts";

const SEEDS = 500;
const MIN_SEEDS_REACHING = 20;
const HARD_CASES = [
  ...["call.lost", "call.refused", "call.reused", "pass.kept", "appendRetried", "budgetRaised", "deadlyCall"],
  ...["triage.made", "stage.directed"],
  ...[
    "launch.paused",
    "launch.cancelled",
    "launch.interrupted",
    "refine",
    "grade",
    "compare",
    "slice.answered",
    "sliceRefused",
  ],
];

test(`${SEEDS} seeds hold every invariant, and between them meet every fault`, async () => {
  const { failures, reached } = await simulateMany(SEEDS);
  assert.equal(
    failures.map((trial) => describeFailure(trial)),
    [],
  );
  const rare = [...FAULTS, ...HARD_CASES].filter((name) => (reached.get(name) ?? 0) < MIN_SEEDS_REACHING);
  assert.equal(rare, []);
  assert.ok((reached.get("comparedWithUndisturbed") ?? 0) > SEEDS * 0.9, "too many runs gave up a call");
});

test.run();
