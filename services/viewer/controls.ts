// What the client lends a viewer that may change runs.

import type { Mode } from "../../events/refine/terms.ts";
import type { Plan } from "../decisions/plan.ts";

export type ResumeForecast = Pick<Plan, "calls" | "usd" | "spentUsd" | "budgetUsd"> & {
  /** Grading follows, and is not in the figures. */
  isGradedAfter: boolean;
  concurrency: number;
};

export interface Controls {
  pause(run: string): Promise<unknown>;
  cancel(run: string): Promise<unknown>;
  retire(run: string, task: string, mode: Mode): Promise<unknown>;
  /** What `resume` would do. It spends and records nothing. */
  forecast(run: string): Promise<ResumeForecast>;
  resume(run: string, budgetUsd: string | undefined): Promise<void>;
  /** Whether this process has resumed the run and is at work on it, or why that ended badly. */
  standingOf(run: string): { runsHere: boolean; failure?: string };
  /** Interrupts the runs that were resumed here, as Ctrl-C does, and waits until that is logged. */
  close(): Promise<void>;
}
