// The supervisor loads this file each time a server starts, so it imports no schema.
import { createHash } from "node:crypto";
import type { WorkRole } from "../../events/role.ts";

const MAX_TOKEN_CHARS = 100;

/**
 * Any text as one subject token that is also a safe folder name. Every byte but a-z, 0-9 and `-` becomes `_` and
 * two hex digits. A long token ends in `__` and a hash, which no short one holds, so no two texts collide.
 */
export function token(text: string): string {
  const escaped = text.replace(/[^a-z0-9-]/gu, (character) =>
    Buffer.from(character).toString("hex").replace(/../g, "_$&"),
  );
  if (escaped.length > 0 && escaped.length <= MAX_TOKEN_CHARS) return escaped;
  const ending = `__${createHash("sha256").update(text).digest("hex")}`;
  return escaped.slice(0, MAX_TOKEN_CHARS - ending.length) + ending;
}

export const LOG_STREAM_PREFIX = "H2_LOG_";

export const streams = {
  log: (run: string) => `${LOG_STREAM_PREFIX}${token(run)}`,
  blobs: (run: string) => `H2_BLOBS_${token(run)}`,
  /** One for all runs, since permissions can single out a stream only by its whole name. */
  grading: "H2_GRADING",
  grades: "H2_GRADES",
  live: "H2_LIVE",
  queues: "H2_QUEUES",
  offers: "H2_OFFERS",
  inbox: "H2_INBOX",
  answers: "H2_ANSWERS",
  heartbeats: "H2_HEARTBEATS",
};

export const subjects = {
  wholeLog: (run: string) => `h2.log.${token(run)}.>`,
  /** The run's own events have the task `null`. */
  log: (run: string, task: string | null) => `h2.log.${token(run)}.${task === null ? "run" : `task.${token(task)}`}`,
  blob: (run: string, digest: string) => `h2.blob.${token(run)}.${digest}`,
  grading: (run: string, digest: string) => `h2.grading.${token(run)}.${digest}`,
  grades: (run: string) => `h2.grades.${token(run)}`,
  live: (run: string, task: string, call: string) => `h2.live.${token(run)}.${token(task)}.${token(call)}`,
  queue: (run: string, role: WorkRole | "*") => `h2.queue.${token(run)}.${role}`,
  offer: (run: string, role: WorkRole | "*") => `h2.offer.${token(run)}.${role}`,
  inbox: (run: string) => `h2.inbox.${token(run)}`,
  answer: (worker: string) => `h2.answer.${token(worker)}`,
  heartbeat: (worker: string) => `h2.heartbeat.${token(worker)}`,
  /** With the run, since a copy that was imported under another name has the same beacons. */
  beacon: (run: string, beacon: string) => `h2.beacon.${token(run)}.${token(beacon)}`,
  runs: "h2.runs",
  adopt: "h2.adopt",
};

export const consumers = {
  offers: (run: string, role: WorkRole) => `${role}-${token(run)}`,
  inbox: token,
};
