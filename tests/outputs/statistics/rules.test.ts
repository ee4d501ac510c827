import { test } from "uvu";
import * as assert from "uvu/assert";
import { confidenceLevel } from "../../../services/base/parsing/fields.ts";
import { normalQuantile, studentQuantile } from "../../../services/outputs/statistics/chance.ts";
import { differenceOf, minTasksAt } from "../../../services/outputs/statistics/difference.ts";
import { expectedResolution, resolutionOf } from "../../../services/outputs/statistics/resolution.ts";
import { gateCanFail, gotWorse, gotWorseByPairs } from "../../../services/outputs/statistics/worse-gate.ts";
import { uniform } from "./world.ts";

const times = (count, value) => Array(count).fill(value);
const near = (found, wanted, width) => assert.ok(Math.abs(found - wanted) <= width, `${found} is not ${wanted}`);
const STEADY = { candidate: [1, 1, 1], baseline: [1, 1, 1] };
const BROKEN = { candidate: [0, 0, 0], baseline: [1, 1, 1] };

test("the quantiles are those of the printed tables", () => {
  assert.equal([0.8, 0.95, 0.975, 0.9995].map(normalQuantile), [0.841621, 1.644854, 1.959964, 3.290527]);
  near(studentQuantile(0.75, 2), 0.816, 0.01);
  near(studentQuantile(0.95, 4), 2.132, 0.01);
  near(studentQuantile(0.9995, 10), 4.587, 0.01);
});

test("a confidence is a share, and a percentage is told how to write it", () => {
  assert.equal(
    ["0.5", " .9", 0.999].map((level) => confidenceLevel.parse(level)),
    [0.5, 0.9, 0.999],
  );
  for (const level of [90, "95%", "0,9", 0.05, 1, ""]) {
    assert.match(confidenceLevel.safeParse(level).error.issues[0].message, "95% as 0.95");
  }
});

test("the tasks that must differ, and the interval's width, follow from the confidence", () => {
  const levels = [0.5, 0.8, 0.9, 0.95, 0.99, 0.999];
  assert.equal(levels.map(minTasksAt), [3, 4, 5, 6, 8, 11]);
  const gaps = Array.from({ length: 21 }, (_, index) => index / 40);
  // Student's quantiles for 20 degrees of freedom, times the standard error.
  for (const [index, quantile] of [0.687, 1.325, 1.725, 2.086, 2.845, 3.85].entries()) {
    const { low, high } = differenceOf(gaps, levels[index]).interval;
    near((high - low) / 2 / (quantile * 0.03385), 1, 0.06);
  }
});

test("an interval lies within every surer one, also on either side of 0.95", () => {
  const levels = [0.8, 0.9, 0.94, 0.949, 0.95, 0.951, 0.99];
  for (const gaps of [
    [0.5, -0.25, 0, 1, 0.75, 0.1, 0.3, 0],
    [1, 0, 0, 0, 0, 0, 0.1, 0.2],
    [1, 1, 1, 1, 1, 1, 1, -1],
  ]) {
    const intervals = levels.map((level) => differenceOf(gaps, level).interval);
    for (const [index, { low, high }] of intervals.slice(1).entries())
      assert.ok(low <= intervals[index].low && high >= intervals[index].high, `${gaps} at ${levels[index]}`);
  }
});

test("the interval at 0.95 is the released one, to the last digit", () => {
  assert.equal(differenceOf([0.5, -0.25, 0, 1, 0.75, 0.1, 0.3]).interval, {
    low: -0.042212038621789294,
    high: 0.7471797834100218,
  });
});

test("a verdict rests on the count only where the interval did not give it", () => {
  const outcome = (gaps, level = 0.95) => [differenceOf(gaps, level).verdict, differenceOf(gaps, level).restsOnCount];
  const fiveWins = [...times(5, 1), ...times(5, 0)];
  assert.equal(outcome(fiveWins), ["within-noise", true]);
  assert.equal(outcome(fiveWins, 0.9), ["better", false]);
  assert.equal(outcome([1, -1, ...times(8, 0)]), ["within-noise", false]);
  assert.equal(outcome(times(6, -1)), ["worse", true]);
  assert.equal(outcome(times(5, 1)), ["too-few", true]);
});

test("among ten steady tasks, breaking two fails the gate and breaking one does not", () => {
  const byGrades = (broken, level) => gotWorse([...times(broken, BROKEN), ...times(10 - broken, STEADY)], level);
  const byPairs = (broken, level) =>
    gotWorseByPairs([...times(broken, [-1, -1, -1]), ...times(10 - broken, [0, 0, 0])], level);
  for (const level of [0.9, 0.95]) {
    assert.equal(
      [0, 1, 2].map((broken) => byGrades(broken, level)),
      [
        { failed: false, p: 1 },
        { failed: false, p: 1 / 20 },
        { failed: true, p: 1 / 400 },
      ],
    );
    assert.equal(
      [1, 2].map((broken) => byPairs(broken, level)),
      [
        { failed: false, p: 1 / 8 },
        { failed: true, p: 1 / 64 },
      ],
    );
  }
  assert.equal(gotWorse(times(10, { candidate: [1, 1, 1], baseline: [0, 0, 0] }), 0.9), { failed: false, p: 1 });
});

test("each task counts alike however many results it has, and one with none counts for nothing", () => {
  // The gaps sum to 0. Of the 16 ways to sign the pairs, 9 leave the candidate no better off.
  assert.is(gotWorseByPairs([[1], [-1, -1, -1], []], 0.9).p, 9 / 16);
  assert.is(
    gotWorse(
      [
        { candidate: [0], baseline: [1, 1, 1] },
        { candidate: [], baseline: [1] },
      ],
      0.9,
    ).p,
    1 / 4,
  );
  assert.is(gotWorse(times(20, { candidate: [0.3], baseline: [0.1 + 0.2] }), 0.9).p, 1);
  assert.equal(gotWorse([], 0.9), { failed: false, p: 1 });
});

test("shuffling gives the sign test's chance, for 20 tasks and for 100,000", () => {
  const chance = (losses, wins) => gotWorseByPairs([...times(losses, [-1]), ...times(wins, [1])], 0.9).p;
  near(chance(14, 6), 0.0577, 0.007);
  near(chance(50_260, 49_740), 0.0504, 0.002);
});

test("the gate does not depend on the order of tasks or of repeats", () => {
  const random = uniform("order");
  const scores = () => Array.from({ length: 3 }, () => Math.floor(random() * 8) / 7);
  for (const length of [3, 30, 300]) {
    const tasks = Array.from({ length }, () => ({ candidate: scores(), baseline: scores() }));
    const turned = tasks.map(({ candidate, baseline }) => ({ candidate: candidate.toReversed(), baseline })).reverse();
    assert.equal(gotWorse(turned, 0.9), gotWorse(tasks, 0.9));
  }
});

test("a gate with too few results has its outcome fixed", () => {
  const fewestTasks = (failOn, by, repeats, confidence) =>
    Array.from({ length: 20 }, (_, tasks) => gateCanFail({ failOn, by, tasks, repeats, confidence })).indexOf(true);
  assert.equal(
    [1, 2, 3, 4].map((repeats) => fewestTasks("worse", "grades", repeats, 0.9)),
    [5, 2, 2, 1],
  );
  assert.equal(
    [1, 2, 3, 5].map((repeats) => fewestTasks("worse", "selector", repeats, 0.9)),
    [5, 3, 2, 1],
  );
  assert.equal(
    [0.9, 0.95].map((level) => fewestTasks("not-better", "grades", 3, level)),
    [5, 6],
  );
  assert.is(fewestTasks("worse", "selector", 1, 0.999), 11);
});

test("noisy tasks could show what a power calculation says", () => {
  // (1.685 + 0.851) × 0.5064 / √40, and about (2.487 × 0.5064 / 0.05)² tasks.
  const { detectable, tasksForFivePoints } = resolutionOf([...times(20, 0.5), ...times(20, -0.5)], 0.9);
  near(detectable, 0.203, 0.001);
  near(tasksForFivePoints, 636, 2);
});

test("steady tasks could show only a difference that turns enough of them", () => {
  // At 31.3%, five or more of 20 tasks turn four times in five. At 5% that takes 134 tasks.
  for (const gap of [0, 0.1 + 0.2 - 0.3]) {
    const { detectable, tasksForFivePoints } = resolutionOf(times(20, gap), 0.9);
    near(detectable, 0.313, 0.001);
    assert.is(tasksForFivePoints, 134);
  }
  assert.equal(resolutionOf([0, 0, 0], 0.9), { detectable: null, tasksForFivePoints: 134 });
  assert.equal(resolutionOf([], 0.9), { detectable: null, tasksForFivePoints: null });
  assert.is(expectedResolution({ tasks: 4, repeats: 3, confidence: 0.9, by: "grades" }).detectable, null);
});

test.run();
