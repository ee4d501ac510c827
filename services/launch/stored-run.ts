import { TaskStream } from "../../events/launch.ts";
import { type Launch, SharedLessons } from "../../events/run-events.ts";
import { type Blobs, getValue } from "../blobs/blobs.ts";
import type { CoordinatorParts } from "../coordinator/coordinator.ts";
import { Journal } from "../coordinator/journal.ts";
import type { RunRecord } from "../projections/run-record.ts";
import { newScope, type Scope } from "../projections/scope.ts";
import { refusal } from "../settings/refusal.ts";
import { isLit } from "../store/beacon.ts";
import { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";
import { Log } from "../store/log.ts";

/** A run as its log has it, with its latest launch. */
export interface StoredRun extends CoordinatorParts {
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
  const journal = new Journal(log);
  if (await log.lastSeq()) await journal.read();
  return journal;
}

export async function loadRun(store: Store, run: string, { mends = false } = {}): Promise<StoredRun> {
  const journal = await readJournal(store, run);
  const { record } = journal.state;
  const launch = latestLaunch(record);
  if (!launch) throw refusal("--run", `there is no run "${run}"; "harness2 runs" lists them`);
  const blobs = new BlobStore(store, run, { mends });
  return { store, journal, record, launch, blobs, scope: await scopeOf(blobs, launch) };
}

/** A launch that was killed never said that it ended, so the log alone cannot tell. */
export async function isBeingDriven(store: Store, record: RunRecord): Promise<boolean> {
  const launch = latestLaunch(record);
  return launch !== null && record.run.snapshot.hasTag("live") && isLit(store, launch.beacon);
}
