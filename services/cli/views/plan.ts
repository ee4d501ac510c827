import { dollars } from "../../base/money.ts";
import { counted, figure } from "../../base/wording.ts";
import type { Plan } from "../../decisions/plan.ts";
import { aboutUsd, basisLines, span } from "./forecast.ts";
import { firstFew, table } from "./table.ts";

const MAX_CAUSES = 5;
export const MAX_PLANNED_TASKS = 200;
const ACTIONS = ["reused", "will run", "may run"] as const;

function headline({ run, tasks }: Plan): string {
  const counts = ACTIONS.flatMap((action) => {
    const count = tasks.filter((task) => task.action === action).length;
    return count > 0 ? [`${count} ${action}`] : [];
  });
  return `Plan for ${run}: ${counted(tasks.length, "task")} (${counts.join(", ")})`;
}

export function forecast({
  calls,
  usd,
  basis,
  ceilingUsd,
  spentUsd,
  budgetUsd,
}: Omit<Plan, "run" | "tasks" | "judging">): string {
  if (calls.max === 0) return "No agent call is needed.";
  return [
    `Calls: ${span(calls, figure)}, before repairs and retries.`,
    usd
      ? `Cost: ${aboutUsd(usd)}, going by ${[...new Set(basis.map(({ from }) => from))].join(" and ")}.`
      : "Cost: unknown until each role has a price or has made a priced call.",
    ceilingUsd !== null && `At every call's maxUsd: ${dollars(ceilingUsd)}.`,
    budgetUsd !== null && `Budget: ${dollars(budgetUsd)}, of which ${dollars(spentUsd)} is spent.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function staleLines({ stale }: Plan): string[] {
  if (!stale) return [];
  const tasks = counted(stale.tasks, "finished task");
  return [
    `${tasks} may be paid for again, ${aboutUsd(stale.usd)}, because a prompt or a lesson changes. "harness2 run --keep-stale" keeps what is finished.`,
  ];
}

export function shortPlan(plan: Plan): string[] {
  const counts = new Map<string, number>();
  for (const cause of plan.tasks.flatMap(({ causes }) => causes)) counts.set(cause, (counts.get(cause) ?? 0) + 1);
  const causes = [...counts].sort(([, a], [, b]) => b - a).map(([cause, n]) => `  ${counted(n, "task")}: ${cause}`);
  return [headline(plan), ...firstFew(causes, MAX_CAUSES), forecast(plan), ...staleLines(plan)];
}

export function fullPlan(plan: Plan): string[] {
  const isLong = plan.tasks.length > MAX_PLANNED_TASKS;
  // What will be paid for must not be lost behind what is reused.
  const inOrder = isLong
    ? plan.tasks.toSorted((a, b) => Number(a.action === "reused") - Number(b.action === "reused"))
    : plan.tasks;
  const rows = inOrder
    .slice(0, MAX_PLANNED_TASKS)
    .map(({ id, action, calls, causes }) => [id, action, span(calls, figure), causes.join("; ")]);
  const { basis, judging } = plan;
  const bases = [...basis, ...(judging ? [judging.basis] : [])];
  return [
    headline(plan),
    "",
    ...table([["TASK", "ACTION", "CALLS", "WHY"], ...rows]),
    ...(isLong ? [`and ${figure(plan.tasks.length - rows.length)} more; --json lists them all`] : []),
    "",
    ...(bases.length > 0 ? [...basisLines(bases), ""] : []),
    forecast(plan),
    ...(judging
      ? [`Judging afterwards: ${span(judging.basis.calls, figure)} questions, ${aboutUsd(judging.usd)}.`]
      : []),
    ...staleLines(plan),
  ];
}
