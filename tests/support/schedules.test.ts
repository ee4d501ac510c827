import { test } from "uvu";
import * as assert from "uvu/assert";
import { barrierSchedule, criticalPath, totalWork } from "../bench/schedules.mjs";
import { durationOf } from "../bench/workload.mjs";

test("the benchmark's schedules agree with sums worked out on paper", () => {
  const one = { tasks: 3, domains: 1, k: 3, ms: 1 };
  assert.equal([totalWork(one), criticalPath(one), barrierSchedule(one)], [3 * 23, 1 + 3 * 6, 3 * 7]);
  assert.is(barrierSchedule(one, { perTask: 2 }), 3 * (2 + 3 + 3 + 2 + 2 + 1 + 1));
  // One reviewer makes all 8 of two tasks' reviews in turn.
  assert.is(barrierSchedule({ tasks: 2, domains: 2, k: 1, ms: 1 }, { reviewers: 1 }), 1 + 8);
  const slow = ({ role, label }) => (`${role} ${label}`.match(/proposer inv1|solver dom1/) ? 10 : 1);
  const task = { tasks: 1, domains: 1, k: 1 };
  assert.equal([criticalPath(task, slow), barrierSchedule(task, {}, slow)], [1 + 11 + 2 + 1, 1 + 10 + 10 + 2 + 1]);
});

test("the stand-ins' times are log-normal with the sigma asked for", () => {
  const logs = Array.from({ length: 4000 }, (_, task) => Math.log(durationOf({ task }, { ms: 1, sigma: 0.8 })));
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  assert.ok(Math.abs(mean(logs)) < 0.05 && Math.abs(Math.sqrt(mean(logs.map((log) => log ** 2))) - 0.8) < 0.05);
});

test.run();
