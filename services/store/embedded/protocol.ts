// A client is attached for as long as its socket to the supervisor is open. It sends nothing; it is sent notices.

/** The descriptors that a supervisor inherits: the home's lock, and the socket of the client that started it. */
export const LOCK_DESCRIPTOR = 3;
export const STARTER_DESCRIPTOR = 4;

/** How long a server may take to recover its store and listen. */
export const START_LIMIT_MS = 120_000;

export type Notice = { kind: "ready"; port: number } | { kind: "failed"; reason: string };

export function formatNotice(notice: Notice): string {
  return notice.kind === "ready" ? `ready ${notice.port}\n` : `failed ${notice.reason.replaceAll("\n", " ")}\n`;
}

export function parseNotice(line: string): Notice {
  const port = /^ready (\d+)$/.exec(line)?.[1];
  return port ? { kind: "ready", port: Number(port) } : { kind: "failed", reason: line.replace(/^failed /, "") };
}
