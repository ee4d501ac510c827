/** A run has two logs. What is in `grades`, and the blobs that it cites, no worker or agent of the main log can read. */
export const LOG_KINDS = ["main", "grades"] as const;
export type LogKind = (typeof LOG_KINDS)[number];

const GRADES_SUFFIX = "/judge";

/** The name of a log's queues and inbox. That of the grades is one that no run can have. */
export function channelOf(run: string, kind: LogKind): string {
  return kind === "grades" ? run + GRADES_SUFFIX : run;
}

export function logOfChannel(channel: string): { run: string; kind: LogKind } {
  return channel.endsWith(GRADES_SUFFIX)
    ? { run: channel.slice(0, -GRADES_SUFFIX.length), kind: "grades" }
    : { run: channel, kind: "main" };
}

export function isOneChain(kind: LogKind): boolean {
  return kind === "grades";
}

/** The hash chain that a task's messages are in. Null is the run's own. */
export function chainOf(kind: LogKind, task: string | null): string | null {
  return isOneChain(kind) ? null : task;
}
