import { Heartbeat } from "../../events/work.ts";
import { type Store, streamInfo } from "./connection.ts";
import { streams } from "./names.ts";
import { readStream } from "./reading.ts";
import { parsed } from "./work.ts";

/** A worker beats at least this often. */
export const MAX_BEAT_INTERVAL_MS = 5_000;
const MISSED_BEATS = 3;

/** The workers that have been heard from lately, by the server's clock. */
export async function liveWorkers(store: Store): Promise<Heartbeat[]> {
  const info = await streamInfo(store, streams.heartbeats);
  if (!info) return [];
  const since = Date.parse(info.ts ?? info.state.last_ts) - MISSED_BEATS * MAX_BEAT_INTERVAL_MS;
  const workers = new Map<string, Heartbeat | undefined>();
  for await (const { subject, data, info } of readStream(store, streams.heartbeats)) {
    if (info.timestampNanos / 1e6 < since) continue;
    workers.set(subject, parsed(Heartbeat.nullable(), data) ?? undefined);
  }
  return [...workers.values()].filter((worker) => worker !== undefined).sort((a, b) => (a.worker < b.worker ? -1 : 1));
}
