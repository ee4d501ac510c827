import { attemptId } from "../../../events/call-events.ts";
import { AGENT_OF_ROLE, Role } from "../../../events/method.ts";
import { plannedCalls } from "../../../machines/labels.ts";
import type { Scope } from "../../projections/scope.ts";
import { roundUsd } from "../../projections/spend.ts";
import type { Reservation, State } from "./state.ts";
import type { Waiting } from "./waiting.ts";

export function maxUsdOf({ pins }: Scope, role: Role): number {
  return pins.agents[AGENT_OF_ROLE[role]].maxUsd ?? 0;
}

/** Money that is promised and not yet in the ledger, by task: attempts in flight and reserved ones, at their maximum. */
function promised({ record, reservations }: State): Map<string, number> {
  const byTask = new Map<string, number>();
  const add = (task: string, usd: number) => byTask.set(task, (byTask.get(task) ?? 0) + usd);
  for (const { lease } of record.ledger.inFlight.values()) add(lease.task, lease.limits.maxUsd ?? 0);
  for (const { task, usd } of reservations.values()) add(task, usd);
  return byTask;
}

/** The most that the rest of a task's pass may cost. */
function stillToPay({ record }: State, scope: Scope, task: string): number {
  const left = plannedCalls(scope.pins);
  for (const { role, outcome } of record.tasks.get(task)?.pass?.calls.values() ?? []) if (outcome) left[role]--;
  return Role.options.reduce((usd, role) => usd + Math.max(left[role], 0) * maxUsdOf(scope, role), 0);
}

/**
 * The reservations that fit under the cap. Tasks that have started go first, and another starts only with money
 * that they cannot need, so that a budget buys finished tasks and not many beginnings.
 */
export function reserve(state: State, scope: Scope, waiting: Waiting[], capUsd: number): Reservation[] {
  const byTask = promised(state);
  let room = capUsd - state.record.ledger.total.usd - [...byTask.values()].reduce((sum, usd) => sum + usd, 0);
  const hasWorked = (task: string) => byTask.has(task) || state.record.tasks.get(task)?.pass?.workedIn != null;
  const started = new Set([...state.open.keys()].filter(hasWorked));
  const needOf = (task: string) => Math.max(stillToPay(state, scope, task) - (byTask.get(task) ?? 0), 0);
  const anyMoves = byTask.size > 0 || waiting.some(({ task }) => started.has(task));
  let spare = anyMoves ? [...started].reduce((usd, task) => usd - needOf(task), room) : room;

  const reserved: Reservation[] = [];
  const unreserved = waiting.filter((call) => !state.reservations.has(attemptId(call)));
  for (const { task, generation, call, attempt, role } of unreserved.sort(
    (a, b) => +started.has(b.task) - +started.has(a.task),
  )) {
    const usd = maxUsdOf(scope, role);
    if (roundUsd(room - usd) < 0) continue;
    if (!started.has(task)) {
      if (roundUsd(spare - usd) < 0) continue;
      started.add(task);
      spare -= needOf(task);
    }
    room -= usd;
    reserved.push({ type: "budget.reserved", launch: scope.launch, task, generation, call, attempt, usd });
  }
  return reserved;
}
