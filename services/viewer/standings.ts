// How a run stands whose latest launch is done. It may be between two parts, or be grading.
import { COMPARE } from "../../events/compare/terms.ts";
import type { RunStatus } from "../../machines/run.ts";
import { learnStanding } from "../outputs/learn/standing.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { leadingLaunch } from "../projections/run-record.ts";
import { DONE, type LaunchStanding } from "../projections/summary.ts";
import { countUpTo } from "../projections/timeline.ts";
import { comparisonAt } from "./comparisons.ts";
import type { WatchedRun } from "./watched-run.ts";

async function presentStanding(run: WatchedRun): Promise<LaunchStanding> {
  const { record } = run.timeline;
  if (learnLaunchOf(record)) return learnStanding({ store: run.store, record });
  return leadingLaunch(record)?.pins.method.name === COMPARE.name
    ? (await comparisonAt(run, run.seqAt())).result
    : DONE;
}

export async function standingAfterLaunch(
  run: WatchedRun,
  at: number,
): Promise<{ status: RunStatus; reason: string | null }> {
  if (at === run.seqAt()) {
    const { status, reason } = await presentStanding(run);
    return { status, reason };
  }
  const { launches } = run.timeline;
  const count = countUpTo(launches, at);
  const goesOn = launches.slice(count - 1, count + 1).some(({ pins }) => pins.partOf);
  return { status: goesOn ? "running" : "done", reason: null };
}
