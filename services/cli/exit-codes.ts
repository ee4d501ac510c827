import type { RunStatus } from "../../machines/run.ts";
import type { EvalResult } from "../outputs/eval/eval-result.ts";
import type { RunSummary } from "../projections/refine/summary.ts";

export const EXIT = { ok: 0, badInput: 1, notOk: 2, paused: 3, gateFailed: 4, interrupted: 130 } as const;

const EXIT_MEANINGS: Record<keyof typeof EXIT, string> = {
  ok: "every task is ok, or a command that launches nothing did its work",
  badInput: "the input or settings are bad, or check or verify found a fault",
  notOk: "done, but a task is not ok or ungraded, or an eval left out too many",
  paused: "the run was paused or cancelled",
  gateFailed: "an eval, or the test of a learning, failed the gate of --fail-on",
  interrupted: "the run was interrupted",
};

export const EXIT_CODES = Object.entries(EXIT).map(([name, code]) => ({
  code,
  meaning: EXIT_MEANINGS[name as keyof typeof EXIT],
}));

/** `allOk` counts only once the launch is done. */
export function exitCodeFor(status: RunStatus, allOk: boolean): number {
  if (status === "interrupted") return EXIT.interrupted;
  if (status === "running") return EXIT.ok;
  if (status !== "done") return EXIT.paused;
  return allOk ? EXIT.ok : EXIT.notOk;
}

export function exitCodeOf({ status, tasks }: RunSummary): number {
  return exitCodeFor(
    status,
    tasks.every((task) => task.status === "ok"),
  );
}

export function exitCodeOfEval({ status, tooManyLeftOut, gate }: EvalResult): number {
  return gate?.failed ? EXIT.gateFailed : exitCodeFor(status, !tooManyLeftOut);
}
