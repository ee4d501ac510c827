import type { LogKind } from "../../../events/logs.ts";
import type { Reason } from "../../../events/reason.ts";
import { because } from "../../../events/reasons.ts";
import type { Launch } from "../../../events/run-events.ts";
import { type BlobReader, type CheckedBlobs, getValue } from "../../base/blobs/blobs.ts";
import { refusal } from "../../base/refusal.ts";
import type { UserError } from "../../base/user-error.ts";
import { methodOf, policyOf } from "../../decisions/methods.ts";
import { SEQ_PER_MESSAGE } from "../../projections/events.ts";
import { isLive, latestLaunch, type RunRecord } from "../../projections/run-record.ts";
import { newScope, type Scope } from "../../projections/scope.ts";
import { isLit } from "../beacon.ts";
import { BlobStore } from "../blob-store.ts";
import type { Store } from "../connection.ts";
import { Log } from "../log.ts";
import { checkpointFile, loadCheckpoint, saveCheckpoint } from "./checkpoint.ts";
import { Journal } from "./journal.ts";

/** Fewer messages than this are read again in about the time that saving a checkpoint takes. */
const MIN_CHECKPOINT_MESSAGES = 50;
const MIN_CHECKPOINT_GROWTH = 0.05;

/** A run as its log has it, with its latest launch. */
export interface StoredRun {
  store: Store;
  journal: Journal;
  blobs: CheckedBlobs;
  scope: Scope;
  record: RunRecord;
  launch: Launch;
}

export async function scopeOf(blobs: BlobReader, launch: Launch): Promise<Scope> {
  const { pins } = launch;
  const method = methodOf(pins.method);
  const tasks = await getValue(blobs, method.vocabulary.tasks, pins.tasks);
  return { ...newScope(method, launch.launch, pins, tasks), ...(await policyOf(launch).readScope?.(blobs, launch)) };
}

/** A run with no log yet gives an empty journal. */
export async function readJournal(store: Store, run: string, kind: LogKind = "main"): Promise<Journal> {
  const log = new Log(store, run, kind);
  if (kind === "grades") {
    // The grades have no checkpoint, so that no grade is kept outside the store.
    const grades = new Journal(log);
    return grades.read().then(() => grades);
  }
  const lastSeq = await log.lastSeq();
  if (!lastSeq) return new Journal(log);
  const saved = await loadCheckpoint(checkpointFile(store.home, run));
  const checkpoint = saved && (await log.holds(saved.last)) ? saved : undefined;
  const journal = new Journal(log, { from: checkpoint });
  if (lastSeq > (checkpoint?.last.seq ?? 0)) await journal.read();
  keepCheckpoint(store, journal, checkpoint?.last.seq ?? 0);
  return journal;
}

/** Saves a checkpoint if the log has grown enough since the message `since`. */
export function keepCheckpoint({ home }: Store, { checkpoint }: Journal, since: number): void {
  if (checkpoint?.state.record.log !== "main") return;
  if (checkpoint.last.seq - since < Math.max(MIN_CHECKPOINT_MESSAGES, since * MIN_CHECKPOINT_GROWTH)) return;
  saveCheckpoint(checkpointFile(home, checkpoint.state.record.name), checkpoint);
}

export async function loadRun(store: Store, run: string, { mends = false } = {}): Promise<StoredRun> {
  return withLaunch(store, await readJournal(store, run), mends);
}

/** A run as it stood after the event `until`. */
export async function loadPast(store: Store, run: string, until = Number.POSITIVE_INFINITY): Promise<StoredRun> {
  if (until < SEQ_PER_MESSAGE)
    throw refusal("--until", `a run's first event has the seq ${SEQ_PER_MESSAGE}; see "harness2 events"`);
  const journal = new Journal(new Log(store, run));
  await journal.readUntil(until);
  return withLaunch(store, journal);
}

export function noSuchRun(run: string): UserError {
  return refusal("--run", `there is no run "${run}"; "harness2 runs" lists them`);
}

export async function withLaunch(store: Store, journal: Journal, mends = false): Promise<StoredRun> {
  const { record } = journal.state;
  const launch = latestLaunch(record);
  if (!launch) throw noSuchRun(record.name);
  const blobs = new BlobStore(store, record.name, { mends, grading: record.log === "grades" });
  return { store, journal, record, launch, blobs, scope: await scopeOf(blobs, launch) };
}

/** A launch that was killed never said that it ended, so the log alone cannot tell. */
export async function isBeingDriven(store: Store, record: RunRecord): Promise<boolean> {
  const launch = latestLaunch(record);
  return launch !== null && isLive(record) && isLit(store, record.name, launch.beacon);
}

/** Why a launch that is live in the log is not: nobody drives it. */
export async function whyAbandoned(store: Store, record: RunRecord): Promise<Reason | undefined> {
  return isLive(record) && !(await isBeingDriven(store, record)) ? because("process-gone") : undefined;
}

/** Only the run's own chain, which is enough to tell how its launches stand. */
export async function readLaunches(store: Store, run: string): Promise<Journal> {
  const journal = new Journal(new Log(store, run));
  await journal.readSubject(null);
  return journal;
}
