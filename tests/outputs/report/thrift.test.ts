import { test } from "uvu";
import * as assert from "uvu/assert";
import { buildReport } from "../../../services/outputs/report/report.ts";
import { lossSentences, savingsText } from "../../../services/outputs/report/thrift-wording.ts";
import { savingsOf } from "../../../services/projections/refine/thrift.ts";
import { arm, gradebook } from "./gradebooks.ts";

/** Each audited task is its refined score, and that of the base which it would have stopped with. */
function lossOf(audited) {
  const rows = audited.map(([parallel]) => ({ base: 0, parallel }));
  const audits = audited.map(([, score], index) => ({ task: `tax/${index}`, stopping: arm(score) }));
  const thrift = { tasks: 100, stopped: 50, audited: audits.length, audits };
  return lossSentences(buildReport([gradebook(rows, { thrift })]).runs[0].thrift).join();
}

test("what stopping lost is measured against the base that triage named, and claimed only beyond noise", () => {
  assert.match(lossOf(Array(6).fill([1, 0.8])), /\+20\.0 points on 6 audited tasks.*move its score by \+10\.0 points/);
  assert.match(lossOf([...Array(6).fill([1, 1]), [1, 0]]), "on 7 audited tasks, which is within noise");
  assert.match(lossOf([[null, 1]]), "No audited task is graded");
  assert.match(lossOf([]), "No task was audited");
});

test("a saving is net of what was added, and has no price unless every skipped role has one", () => {
  const task = (skipped) => ({ triage: "refine", made: 9, skipped, added: { calls: 2, usd: 3, unpricedCalls: 0 } });
  const spent = { solver: { calls: 4, usd: 8, unpricedCalls: 0 }, composer: { calls: 1, usd: 0, unpricedCalls: 1 } };
  const textOf = (skipped) => savingsText(savingsOf([task(skipped)], spent));
  assert.match(textOf({ solver: 3 }), "9 calls did the work of 10, which saved about $3.00.");
  assert.match(textOf({}), "9 calls did the work of 7, which added about $3.00.");
  for (const role of ["composer", "reflector"]) assert.is(savingsOf([task({ [role]: 1 })], spent).savedUsd, null);
});

test.run();
