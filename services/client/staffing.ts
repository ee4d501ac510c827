import { channelOf } from "../../events/logs.ts";
import { WorkRole } from "../../events/role.ts";
import { counted } from "../base/wording.ts";
import type { State } from "../decisions/state.ts";
import { waitingCalls } from "../decisions/waiting.ts";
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
  const ofRun = <Post extends { run: string }>(posts: Post[]) =>
    posts.filter(({ run }) => run === channelOf(record.name, record.log));
  const workers = beats.map(({ worker, host, concurrency, claims, serves }) => {
    return { worker, host, concurrency, calls: claims.length, roles: ofRun(serves).map(({ role }) => role) };
  });
  const waiting = record.run.snapshot.hasTag("startsCalls")
    ? waitingCalls(state, { launch: launchNumber(record) })
    : [];
  const unserved = WorkRole.options.flatMap((role) => {
    const calls = waiting.filter((call) => call.role === role).length;
    if (calls === 0 || workers.some(({ roles }) => roles.includes(role))) return [];
    const lacks = beats.flatMap(({ worker, lacks }) =>
      ofRun(lacks).flatMap((lack) => (lack.role === role ? [`${worker} cannot take it: ${lack.problem}`] : [])),
    );
    return [
      `no worker offers the ${role} (${counted(calls, "call")} waiting); ${lacks[0] ?? 'start "harness2 worker"'}`,
    ];
  });
  return { workers, unserved };
}
