// A client is attached for as long as its socket to the supervisor is open. It sends nothing; it is sent notices.
import type { Listener } from "./listener.ts";

/** The descriptors that a supervisor inherits: the home's lock, and the socket of the client that started it. */
export const LOCK_DESCRIPTOR = 3;
export const STARTER_DESCRIPTOR = 4;

/** How long a server may take to recover its store and listen. */
export const START_LIMIT_MS = 120_000;

export type Notice = { kind: "ready"; port: number; listener?: Listener } | { kind: "failed"; reason: string };

export function formatNotice(notice: Notice): string {
  if (notice.kind === "failed") return `failed ${notice.reason.replaceAll("\n", " ")}\n`;
  return `ready ${notice.port}${notice.listener ? ` ${JSON.stringify(notice.listener)}` : ""}\n`;
}

export function parseNotice(line: string): Notice {
  const [, port, listener] = /^ready (\d+)(?: (.+))?$/.exec(line) ?? [];
  if (!port) return { kind: "failed", reason: line.replace(/^failed /, "") };
  return { kind: "ready", port: Number(port), listener: listener && JSON.parse(listener) };
}
