import { channelOf } from "../../events/logs.ts";
import type { WorkRole } from "../../events/role.ts";
import type { State } from "../decisions/state.ts";
import { waitingCalls } from "../decisions/waiting.ts";
import { unservedLines } from "../projections/next-steps.ts";
import { launchNumber } from "../projections/run-record.ts";
import type { Store } from "../store/connection.ts";
import { liveWorkers } from "../store/workforce.ts";

export interface WorkerStatus {
  worker: string;
  host: string;
  concurrency: number;
  /** Of any run. */
  calls: number;
  /** The roles of this run that it serves. */
  roles: WorkRole[];
}

export interface Staffing {
  workers: WorkerStatus[];
  /** Work that waits for a worker that nobody offers, one line per role. */
  unserved: string[];
}

export async function staffingOf(store: Store, state: State): Promise<Staffing> {
  const { record } = state;
  const beats = await liveWorkers(store);
  const channel = channelOf(record.name, record.log);
  const workers = beats.map(({ worker, host, concurrency, claims, serves }) => {
    const roles = serves.filter(({ run }) => run === channel).map(({ role }) => role);
    return { worker, host, concurrency, calls: claims.length, roles };
  });
  const waiting = record.run.snapshot.hasTag("startsCalls")
    ? waitingCalls(state, { launch: launchNumber(record) })
    : [];
  const roles = waiting.map(({ role }) => role);
  return { workers, unserved: unservedLines(roles, beats, channel) };
}
