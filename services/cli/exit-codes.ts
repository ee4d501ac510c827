import type { RunSummary } from "../projections/summary.ts";

export const EXIT = { ok: 0, badInput: 1, notOk: 2, paused: 3, interrupted: 130 } as const;

export function exitCodeOf({ status, tasks }: RunSummary): number {
  if (status === "interrupted") return EXIT.interrupted;
  if (status === "running") return EXIT.ok;
  if (status !== "done") return EXIT.paused;
  return tasks.every((task) => task.status === "ok") ? EXIT.ok : EXIT.notOk;
}
