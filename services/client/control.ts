import { setTimeout } from "node:timers/promises";
import { because } from "../../events/reasons.ts";
import type { StopKind } from "../../events/run-events.ts";
import { logFailure } from "../base/logger.ts";
import { coordinate, partsFor } from "../coordinator/coordinator.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { asRunSummary, type RunSummary } from "../projections/refine/summary.ts";
import { isLive } from "../projections/run-record.ts";
import { type LaunchStanding, launchStanding, summarizeRun } from "../projections/summary.ts";
import { isConducted } from "../store/beacon.ts";
import { chargeJudging, readOpenJudging } from "../store/journal/judging.ts";
import { isBeingDriven, type StoredRun, withLaunch } from "../store/journal/stored-run.ts";
import { openRun, summaryOf } from "./reading.ts";
import type { Session } from "./session.ts";

const STOP_RETRY_MS = 200;
const MAX_STOP_TRIES = 150;

/** Asks a live launch to stop, and coordinates it to its end, since its own coordinator may be gone. */
async function stopLaunch(run: StoredRun, as: StopKind): Promise<void> {
  const { store, journal, record, scope } = run;
  if (!isLive(record)) return;
  const abandoned = !(await isBeingDriven(store, record));
  await journal.stopLaunch(scope.launch, as, because("asked-to"));
  await coordinate({ ...partsFor(run), abandoned }, new AbortController().signal);
}

async function stopJudging({ store, journal, record }: StoredRun, as: StopKind): Promise<LaunchStanding | undefined> {
  // Grades that cannot be read have no live judging, and must not keep the run from being stopped.
  const grades = await readOpenJudging(store, record.name).catch(
    logFailure("warn", "the grades cannot be read", { run: record.name }),
  );
  if (!grades || !isLive(grades.state.record)) return undefined;
  await stopLaunch(await withLaunch(store, grades), as);
  await chargeJudging(journal, grades.state.record);
  return launchStanding(grades.state.record);
}

/** Stops the run's launch and its judging, whichever are live. A run that is between two launches has its next one stopped. */
export async function stop(session: Session, as: "paused" | "cancelled", name?: string): Promise<RunSummary> {
  let run = await openRun(session, name);
  let judging: LaunchStanding | undefined;
  const { store, record } = run;
  const isLearning = learnLaunchOf(record) !== undefined;
  for (let tries = 0; tries < MAX_STOP_TRIES; tries++) {
    [judging] = await Promise.all([stopJudging(run, as), stopLaunch(run, as)]);
    // An eval launches nothing after a stop, so its process is not waited for.
    const isStopped = !isLearning && (judging !== undefined || launchStanding(run.record).status !== "done");
    if (isStopped || !(await isConducted(store, record.name))) break;
    await setTimeout(STOP_RETRY_MS);
    run = await openRun(session, record.name);
  }
  if (isLearning) return summaryOf(await openRun(session, record.name));
  return { ...asRunSummary(summarizeRun(run.record, run.scope)), ...(judging && { judging }) };
}
