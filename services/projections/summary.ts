import type { Tally } from "../../events/agent.ts";
import type { BenchmarkData } from "../../events/launch.ts";
import type { Reason } from "../../events/reason.ts";
import { sayOfEngine } from "../../events/reasons.ts";
import type { WorkRole } from "../../events/role.ts";
import type { PinnedTask } from "../../events/task.ts";
import type { RunStatus } from "../../machines/run.ts";
import { type Cost, costIn } from "../base/money.ts";
import { standingPass } from "./changes.ts";
import { nextStepsOf } from "./next-steps.ts";
import type { RunRecord } from "./run-record.ts";
import type { Scope } from "./scope.ts";
import { emptyTally, sumOf } from "./spend.ts";
import type { CallRecord } from "./task-record.ts";

export type { Cost };

/** A method adds its own details. */
export interface TaskStanding {
  id: string;
  domain: string;
  /** `pending` until the latest launch has opened or kept a pass over it, then `unfinished` until that ends. */
  status: string;
  /** It is finished, and the latest launch made no call for it. */
  reused: boolean;
  errors: string[];
  errorCodes: Reason[];
  /** What to do about the errors. */
  nextSteps: string[];
  /** Changes that --keep-stale overrode. */
  stale: string[];
  staleCodes: Reason[];
  cost: Cost;
}

export interface LaunchStanding {
  status: RunStatus;
  /** Why it stopped early. */
  reason: string | null;
  reasonCode: Reason | null;
}

export const DONE: LaunchStanding = { status: "done", reason: null, reasonCode: null };

export interface Summary<Task = TaskStanding> extends LaunchStanding {
  run: string;
  benchmark?: BenchmarkData;
  spend: Tally & {
    newUsd: number;
    newCalls: number;
    budgetUsd: number | null;
    byRole: Partial<Record<WorkRole, Tally>>;
  };
  tasks: Task[];
}

export function costOf(calls: Iterable<CallRecord>): Cost {
  return costIn(sumOf([...calls].map(({ cost }) => cost)));
}

export function summarizeTask(record: RunRecord, scope: Scope, task: PinnedTask): TaskStanding {
  const { vocabulary, projection } = scope.method;
  const pass = standingPass(record, scope, task);
  const current = pass?.launch === scope.launch;
  const { errors = [], stale = [] } = pass ?? {};
  return {
    id: task.id,
    domain: task.domain,
    status: current ? (pass.status ?? "unfinished") : "pending",
    reused: current && pass.status !== null && pass.workedIn !== scope.launch,
    errors: errors.map(vocabulary.say),
    errorCodes: errors,
    nextSteps: pass ? nextStepsOf(pass.status, pass.calls.values()) : [],
    stale: stale.map(vocabulary.say),
    staleCodes: stale,
    cost: costOf(pass?.calls.values() ?? []),
    ...projection.details?.(pass),
  };
}

export function summarizeSpend({ ledger }: RunRecord, scope: Scope): Summary["spend"] {
  const { usd: newUsd, calls: newCalls } = ledger.byLaunch.get(scope.launch) ?? emptyTally();
  const byRole = structuredClone(Object.fromEntries([...ledger.byRole].sort(([a], [b]) => (a < b ? -1 : 1))));
  return { ...ledger.total, newUsd, newCalls, budgetUsd: scope.pins.budgetUsd, byRole };
}

/** `interruption` says why a launch that is live in the log counts as interrupted all the same. */
export function launchStanding({ run }: RunRecord, interruption?: Reason): LaunchStanding {
  const { status, stop } = run.snapshot.context;
  const reason = interruption ?? stop?.reason ?? null;
  return { status: interruption ? "interrupted" : status, reason: reason && sayOfEngine(reason), reasonCode: reason };
}

export function summarizeRun(record: RunRecord, scope: Scope, interruption?: Reason): Summary {
  return {
    run: record.name,
    ...launchStanding(record, interruption),
    ...(scope.pins.benchmark && { benchmark: scope.pins.benchmark }),
    spend: summarizeSpend(record, scope),
    tasks: scope.tasks.map((task) => summarizeTask(record, scope, task)),
  };
}
