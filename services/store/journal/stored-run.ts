import { TaskStream } from "../../../events/launch.ts";
import type { LoggedMessage } from "../../../events/message.ts";
import type { PinnedTask } from "../../../events/refine/terms.ts";
import { type Launch, SharedLessons } from "../../../events/run-events.ts";
import { type Blobs, type CheckedBlobs, getValue } from "../../base/blobs/blobs.ts";
import { refusal } from "../../base/refusal.ts";
import { taskNamed } from "../../base/task-named.ts";
import type { UserError } from "../../base/user-error.ts";
import { SEQ_PER_MESSAGE } from "../../projections/events.ts";
import type { RunRecord } from "../../projections/run-record.ts";
import { newScope, type Scope } from "../../projections/scope.ts";
import { isLit } from "../beacon.ts";
import { BlobStore } from "../blob-store.ts";
import type { Store } from "../connection.ts";
import { Log } from "../log.ts";
import { checkpointFile, loadCheckpoint, saveCheckpoint } from "./checkpoint.ts";
import { Journal } from "./journal.ts";

/** A process that has just started folds fewer in about the time that it takes to save a checkpoint. */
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

export function latestLaunch(record: RunRecord): Launch | null {
  return record.run.snapshot.context.launch;
}

export async function scopeOf(blobs: Blobs, { launch, pins, shared }: Launch): Promise<Scope> {
  const tasks = await getValue(blobs, TaskStream, pins.tasks);
  return newScope(launch, pins, tasks, shared ? await getValue(blobs, SharedLessons, shared) : []);
}

/** A run with no log yet gives an empty journal. */
export async function readJournal(store: Store, run: string): Promise<Journal> {
  const log = new Log(store, run);
  const lastSeq = await log.lastSeq();
  if (!lastSeq) return new Journal(log);
  const saved = await loadCheckpoint(checkpointFile(store.home, run));
  const checkpoint = saved && (await log.holds(saved.last)) ? saved : undefined;
  const journal = new Journal(log, checkpoint);
  if (lastSeq > (checkpoint?.last.seq ?? 0)) await journal.read();
  keepCheckpoint(store, journal, checkpoint?.last.seq ?? 0);
  return journal;
}

/** Saves a checkpoint if the log has grown enough since the message `since`. */
export function keepCheckpoint({ home }: Store, { checkpoint }: Journal, since: number): void {
  if (!checkpoint || checkpoint.last.seq - since < Math.max(MIN_CHECKPOINT_MESSAGES, since * MIN_CHECKPOINT_GROWTH))
    return;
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

/** The latest launch's scope, read from the run's own subject alone. */
export async function loadScope(store: Store, run: string): Promise<Scope> {
  const journal = new Journal(new Log(store, run));
  await journal.readSubject(null);
  return (await withLaunch(store, journal)).scope;
}

/** A run as far as one task goes, with that task's messages. It reads two subjects, however long the log. */
export async function loadTask(store: Store, name: string, typed: string, until?: number) {
  const journal = new Journal(new Log(store, name));
  await journal.readSubject(null, until);
  const run = await withLaunch(store, journal);
  const task = run.scope.taskById.get(taskNamed("task", typed, [...run.scope.taskById.keys()])) as PinnedTask;
  const messages: LoggedMessage[] = [];
  await journal.on("message", (message) => messages.push(message)).readSubject(task.id, until);
  return { run, task, messages };
}

export function noSuchRun(run: string): UserError {
  return refusal("--run", `there is no run "${run}"; "harness2 runs" lists them`);
}

async function withLaunch(store: Store, journal: Journal, mends = false): Promise<StoredRun> {
  const { record } = journal.state;
  const launch = latestLaunch(record);
  if (!launch) throw noSuchRun(record.name);
  const blobs = new BlobStore(store, record.name, { mends });
  return { store, journal, record, launch, blobs, scope: await scopeOf(blobs, launch) };
}

/** A launch that was killed never said that it ended, so the log alone cannot tell. */
export async function isBeingDriven(store: Store, record: RunRecord): Promise<boolean> {
  const launch = latestLaunch(record);
  return launch !== null && record.run.snapshot.hasTag("live") && isLit(store, record.name, launch.beacon);
}
