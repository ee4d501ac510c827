// One launch of `compare` as a result: an eval, or a learning's race or test. The figures are the command line's.
import { LRUCache } from "lru-cache";
import { COMPARE } from "../../events/compare/terms.ts";
import { because } from "../../events/reasons.ts";
import { UserError } from "../base/user-error.ts";
import type { EvalResult } from "../outputs/eval/eval-result.ts";
import { standingEvaluation } from "../outputs/eval/standing.ts";
import type { CompareRecord, CompareScope } from "../projections/compare/record.ts";
import { chainHead, isLive, type RunRecord } from "../projections/run-record.ts";
import { launchStanding, summarizeSpend } from "../projections/summary.ts";
import { markAt, recordAfter } from "../projections/timeline.ts";
import { isBeingDriven } from "../store/journal/stored-run.ts";
import { launchesAt, launchShown } from "./launch-views.ts";
import type { WatchedRun } from "./watched-run.ts";

/** Enough for every race of a learning. An interval resamples every task, so it is worth keeping. */
const MAX_KEPT_RESULTS = 200;
const MAX_KEPT_TASKS = 100_000;

const kept = new LRUCache<string, EvalResult>({
  max: MAX_KEPT_RESULTS,
  maxSize: MAX_KEPT_TASKS,
  sizeCalculation: ({ tasks }) => tasks.length + 1,
});

async function standingOfLaunch(run: WatchedRun, record: RunRecord, until: number, at: number) {
  const isLost = isLive(record) && (until < at || (at === run.seqAt() && !(await isBeingDriven(run.store, record))));
  return launchStanding(record, isLost ? because("process-gone") : undefined);
}

/**
 * The launch of that number, or else the latest comparison. Its tasks are as the launch left them, so only a result
 * that is done holds for a past event. Grades have a log of their own, and are always the present ones.
 */
export async function comparisonAt(run: WatchedRun, at: number, number?: number) {
  const { timeline, store } = run;
  const launch = launchesAt(run, at).findLast(
    ({ launch, pins }) => pins.method.name === COMPARE.name && launch === (number ?? launch),
  );
  if (!launch) throw new UserError(`Run "${run.log.run}" has no such comparison at this event.`);
  const { scope, until } = await launchShown(run, at, launch.launch);
  const record = {
    ...recordAfter(timeline, launch.launch),
    run: markAt(timeline.run, until)?.after ?? timeline.record.run,
  };
  const grades = await run.grades.now();
  // A race that is over was decided on the grades that it had, so the next one's grading does not make it anew.
  const isOver = launch.pins.isInterim && until < at;
  const key = JSON.stringify([launch.beacon, launch.seq, record.name, isOver || chainHead(grades.record, null)?.hash]);
  const standing = await standingOfLaunch(run, record, until, at);
  const compared = { store, record: record as CompareRecord, scope: scope as CompareScope };
  const rollouts = { run: record.name, ...standing, spend: summarizeSpend(record, scope), tasks: [] };
  const result =
    (standing.status === "done" && kept.get(key)) || (await standingEvaluation(compared, grades, rollouts));
  if (result.status === "done") kept.set(key, result);
  return { ...compared, result, until };
}
