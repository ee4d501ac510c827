import { rm } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { channelOf, LOG_KINDS } from "../../events/logs.ts";
import { because } from "../../events/reasons.ts";
import type { StopKind } from "../../events/run-events.ts";
import { logFailure } from "../base/logger.ts";
import { refusal } from "../base/refusal.ts";
import { oneLine } from "../base/wording.ts";
import { coordinate, partsFor } from "../coordinator/coordinator.ts";
import { checkRunName } from "../launch/run-name.ts";
import { isConducted } from "../outputs/learn/standing.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { asRunSummary, type RunSummary } from "../projections/refine/summary.ts";
import { isLive } from "../projections/run-record.ts";
import { type LaunchStanding, launchStanding, summarizeRun } from "../projections/summary.ts";
import { checkpointFile } from "../store/journal/checkpoint.ts";
import { forgetHead, type RunPlace } from "../store/journal/head-notes.ts";
import { chargeJudging, readOpenJudging } from "../store/journal/judging.ts";
import { isBeingDriven, readJournal, type StoredRun, withLaunch } from "../store/journal/stored-run.ts";
import { deleteRunStreams, Log } from "../store/log.ts";
import { createWorkStreams, forgetWork } from "../store/work.ts";
import { foreignIn } from "./keeping.ts";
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

/** A learning may be between two launches when it is asked. Then the next one is stopped. */
async function stopLearning(session: Session, run: StoredRun, as: StopKind): Promise<RunSummary> {
  const { store, record } = run;
  for (let tries = 0; tries < MAX_STOP_TRIES; tries++) {
    const latest = await openRun(session, record.name);
    await Promise.all([stopJudging(latest, as), stopLaunch(latest, as)]);
    if (!(await isConducted(store, record))) break;
    await setTimeout(STOP_RETRY_MS);
  }
  return summaryOf(await openRun(session, record.name));
}

/** Stops the run's launch and its judging, whichever are live. */
export async function stop(session: Session, as: "paused" | "cancelled", name?: string): Promise<RunSummary> {
  const run = await openRun(session, name);
  if (learnLaunchOf(run.record)) return stopLearning(session, run, as);
  const [judging] = await Promise.all([stopJudging(run, as), stopLaunch(run, as)]);
  return { ...asRunSummary(summarizeRun(run.record, run.scope)), ...(judging && { judging }) };
}

export async function deleteRun(session: Session, name: string): Promise<void> {
  const { store, run } = await session.findRun(checkRunName(name.normalize()));
  if ((await new Log(store, run).lastSeq()) === undefined) {
    throw refusal(`run "${run}"`, 'does not exist; "harness2 runs" lists those that do');
  }
  for (const kind of LOG_KINDS) {
    // A log that cannot be read can have no live launch, and must not bar its own removal.
    const journal = await readJournal(store, run, kind).catch(
      logFailure("warn", "an unreadable log is deleted", { run }),
    );
    const { record } = journal?.state ?? {};
    if (record && ((await isBeingDriven(store, record)) || (await isConducted(store, record)))) {
      throw refusal(
        `run "${run}"`,
        `is ${kind === "main" ? "running" : "being judged"}; stop it first with "harness2 cancel"`,
      );
    }
  }
  // Only the log can tell which results are its own, and they stay if the store refuses to remove it.
  const directory = session.resultsOf(run);
  const other = await foreignIn(directory, store, run);
  await removeFromStore(session.placeOf(store, run));
  if (other)
    session.warn(`${directory} is kept: it holds ${oneLine(other)}, which the run's log could not write again.`);
  else await rm(directory, { recursive: true, force: true });
}

export async function removeFromStore(place: RunPlace): Promise<void> {
  const { store, run } = place;
  forgetHead(place);
  await createWorkStreams(store);
  await Promise.all(LOG_KINDS.map((kind) => forgetWork(store, channelOf(run, kind))));
  await deleteRunStreams(store, run);
  await rm(checkpointFile(store.home, run), { force: true });
}
