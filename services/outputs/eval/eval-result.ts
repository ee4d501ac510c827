import type { DecidedBy, FailOn, Side } from "../../../events/compare/terms.ts";
import type { Note } from "../../projections/notes.ts";
import type { LaunchStanding, Summary } from "../../projections/summary.ts";
import type { Conclusion, Difference } from "../statistics/difference.ts";
import type { Resolution } from "../statistics/resolution.ts";

export interface EvalArm {
  name: Side;
  /** As the user named it. */
  harness: string;
  /** From 0 to 1, over the tasks that count. Null by selector. */
  score: number | null;
  /** What its rollouts cost, reused ones included. */
  usd: number;
  unpricedCalls: number;
  rollouts: number;
  /** Means. Null with no rollout. What is only assumed, as of an attempt that was killed, is no cost of the harness. */
  perRollout: { usd: number; tokens: number; seconds: number } | null;
  alwaysOnChars: number;
  /** How many of its rollouts an earlier launch made, and when the oldest began. */
  reused: number;
  oldestRollout: string | null;
}

export interface EvalTask {
  id: string;
  domain: string;
  /** Each side's mean over the repeats. Null by selector, and for a task that is left out. */
  candidate: number | null;
  baseline: number | null;
  /** The candidate's lead, from -1 to 1: in score, or by selector the mean of the pairs. */
  difference: number | null;
  /** Why it does not count. */
  leftOut: string | null;
  /** Holds `<side>/repeat<n>/`. It is relative to the run's results folder. */
  outputs: string;
  notes: Note[];
}

export interface EvalGate {
  failOn: FailOn;
  failed: boolean;
  /** For `worse`: how often chance alone would look this bad. */
  p: number | null;
  /** The tasks that got worse, the worst first. Empty unless a gate has failed. */
  broke: string[];
}

export interface EvalResult extends LaunchStanding {
  run: string;
  by: DecidedBy;
  confidence: number;
  repeats: number;
  /** Null for one harness alone, for an eval that has not finished, and when too many tasks are left out. */
  verdict: Conclusion | "unchanged" | null;
  /** Over a fifth of the tasks do not count, or the rest are too few for the gate. */
  tooManyLeftOut: boolean;
  arms: EvalArm[];
  difference: Difference | null;
  /** What these tasks could have shown. Only with the verdicts `within-noise` and `too-few`. */
  resolution: Resolution | null;
  /** By selector: the pairs that it saw in both orders, and those on which the two did not agree. */
  orders: { shown: number; disagreed: number } | null;
  gate: EvalGate | null;
  tasks: EvalTask[];
  /** Judging included. `newUsd` and `newCalls` are those of the last launch and, from `eval` and `resume`, of its judging. */
  spend: Summary["spend"];
}
