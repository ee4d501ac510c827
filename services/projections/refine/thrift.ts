// What --thrifty skipped and added, against the calls that the same pass would have been planned to make without it.
import type { Tally } from "../../../events/agent.ts";
import type { RefineEventOf } from "../../../events/refine/events.ts";
import { type Mode, type Role, TRIAGE } from "../../../events/refine/terms.ts";
import { outlineOf, type PlannedCall } from "../../../machines/outline.ts";
import { refineCharts } from "../../../machines/refine/charts.ts";
import { sum } from "../../base/lists.ts";
import { roundUsd } from "../spend.ts";
import { type Cost, costOf } from "../summary.ts";
import type { RefinePass } from "./record.ts";

export interface TaskThrift {
  /** `unanswered` refined for want of a clear reply. Null where fewer than two bases delivered. */
  triage: RefineEventOf<"triage.made">["decision"] | "unanswered" | null;
  made: number;
  skipped: Partial<Record<Role, number>>;
  /** Triage, and at k=1 the second base. */
  added: Cost & { calls: number };
}

export interface Savings {
  /** The finished tasks, and how many of them triage stopped, had audited or left without a clear answer. */
  tasks: number;
  stopped: number;
  audited: number;
  unanswered: number;
  madeCalls: number;
  /** Those skipped, less those added. It may be negative. */
  savedCalls: number;
  /** Each skipped call at the run's mean for its role. Null if some role has no such mean. */
  savedUsd: number | null;
}

/** A selection that was spared by equal outputs, or a reflection by a failure, is spared in any run. */
function wasSkipped({ calls, modes, triage }: RefinePass, { id, role, mode }: PlannedCall): boolean {
  const selection = modes[mode as Mode]?.selection;
  if (!selection || calls.has(id)) return false;
  if (role === "selector") return ["triage-stopped", "nothing-changed"].includes(selection.why.code);
  return role !== "reflector" || triage?.decision === "stop";
}

function triageOf({ triage, calls }: RefinePass): TaskThrift["triage"] {
  if (triage?.decision !== "refine") return triage?.decision ?? null;
  const reply = calls.get(TRIAGE)?.outcome;
  return reply?.kind === "choice" && reply.refine ? "refine" : "unanswered";
}

/** Undefined unless the pass is thrifty and has ended. */
export function thriftOf(pass: RefinePass | undefined): TaskThrift | undefined {
  if (!pass?.inputs.thrifty || pass.status === null || pass.status === "halted") return undefined;
  const { thrifty: _, ...without } = pass.inputs;
  const planned = outlineOf(refineCharts, without).calls;
  const skipped: TaskThrift["skipped"] = {};
  for (const call of planned.filter((call) => wasSkipped(pass, call))) {
    const role = call.role as Role;
    skipped[role] = (skipped[role] ?? 0) + 1;
  }
  const added = [...pass.calls.values()].filter(
    ({ id, mode }) => mode === "base" && !planned.some((call) => call.id === id),
  );
  return { triage: triageOf(pass), made: pass.calls.size, skipped, added: { calls: added.length, ...costOf(added) } };
}

export function savingsOf(tasks: TaskThrift[], spentByRole: Partial<Record<string, Tally>>): Savings {
  const total = (of: (task: TaskThrift) => number) => sum(tasks.map(of));
  const count = (triage: TaskThrift["triage"]) => total((task) => Number(task.triage === triage));
  const meanUsd = (role: string) => {
    const spent = spentByRole[role];
    return spent && spent.unpricedCalls === 0 ? spent.usd / spent.calls : Number.NaN;
  };
  const skippedAt = (weight: (role: string) => number) =>
    total(({ skipped }) => sum(Object.entries(skipped).map(([role, calls]) => calls * weight(role))));
  const usd = skippedAt(meanUsd) - total(({ added }) => (added.unpricedCalls > 0 ? Number.NaN : added.usd));
  return {
    tasks: tasks.length,
    stopped: count("stop"),
    audited: count("audit"),
    unanswered: count("unanswered"),
    madeCalls: total(({ made }) => made),
    savedCalls: skippedAt(() => 1) - total(({ added }) => added.calls),
    savedUsd: Number.isNaN(usd) ? null : roundUsd(usd),
  };
}
