// A client is attached for as long as its socket to the supervisor is open. It sends nothing; it is sent announcements.
import type { Listener } from "./listener.ts";

/** The descriptors that a supervisor inherits: the home's lock, and the socket of the client that started it. */
export const LOCK_DESCRIPTOR = 3;
export const STARTER_DESCRIPTOR = 4;

/** How long a server may take to recover its store and listen. */
export const START_LIMIT_MS = 120_000;

export type Announcement = { kind: "ready"; port: number; listener?: Listener } | { kind: "failed"; reason: string };

export function formatAnnouncement(announcement: Announcement): string {
  if (announcement.kind === "failed") return `failed ${announcement.reason.replaceAll("\n", " ")}\n`;
  return `ready ${announcement.port}${announcement.listener ? ` ${JSON.stringify(announcement.listener)}` : ""}\n`;
}

export function parseAnnouncement(line: string): Announcement {
  const [, port, listener] = /^ready (\d+)(?: (.+))?$/.exec(line) ?? [];
  if (!port) return { kind: "failed", reason: line.replace(/^failed /, "") };
  return { kind: "ready", port: Number(port), listener: listener && JSON.parse(listener) };
}
