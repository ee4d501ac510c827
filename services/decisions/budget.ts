import type { AgentSettings } from "../../events/agent.ts";
import { attemptId } from "../../events/call-events.ts";
import { agentFor } from "../../events/launch.ts";
import { outlineOf } from "../../machines/outline.ts";
import type { CallRequest } from "../../machines/wants.ts";
import type { Scope } from "../projections/scope.ts";
import { roundUsd } from "../projections/spend.ts";
import type { Reservation, State } from "./state.ts";
import type { Waiting } from "./waiting.ts";

export function agentOfCall({ pins }: Scope, { role, agent }: Pick<CallRequest, "role" | "agent">): AgentSettings {
  return agent ?? agentFor(pins, role);
}

export function maxUsdOf(scope: Scope, call: Pick<CallRequest, "role" | "agent">): number {
  return agentOfCall(scope, call).maxUsd ?? 0;
}

/** Money that is promised and not yet in the ledger, by task: attempts in flight and reserved ones, at their maximum. */
function promised({ record, reservations }: State): Map<string, number> {
  const byTask = new Map<string, number>();
  const add = (task: string, usd: number) => byTask.set(task, (byTask.get(task) ?? 0) + usd);
  for (const { lease } of record.ledger.inFlight.values()) add(lease.task, lease.limits.maxUsd ?? 0);
  for (const { task, usd } of reservations.values()) add(task, usd);
  return byTask;
}

/** The most that the rest of a task's pass may cost, if nothing more has to be repaired or tried again. */
function stillToPay({ record }: State, scope: Scope, task: string): number {
  const pass = record.tasks.get(task)?.pass;
  if (!pass) return 0;
  const left = outlineOf(scope.method.charts, pass.inputs).calls.filter(({ id }) => !pass.calls.get(id)?.outcome);
  return left.reduce((usd, call) => usd + maxUsdOf(scope, call), 0);
}

/** The tasks with a claim on money: those that have started, the one that needs least first, and then those that wait. */
function inLine(state: State, scope: Scope, waiting: Waiting[], byTask: Map<string, number>): Set<string> {
  const hasWorked = (task: string) => byTask.has(task) || state.record.tasks.get(task)?.pass?.workedIn != null;
  const started = [...state.open.keys()]
    .filter(hasWorked)
    .map((task) => ({ task, usd: stillToPay(state, scope, task) - (byTask.get(task) ?? 0) }))
    .sort((a, b) => a.usd - b.usd);
  return new Set([...started, ...waiting].map(({ task }) => task));
}

/**
 * The reservations that fit under the cap. A task gets only money that those ahead of it cannot need,
 * so that a budget buys finished tasks and not many beginnings. `isBusy` says that more calls may be about to wait.
 */
export function reserve(
  state: State,
  scope: Scope,
  waiting: Waiting[],
  capUsd: number,
  isBusy: boolean,
): Reservation[] {
  const byTask = promised(state);
  const room = capUsd - state.record.ledger.total.usd - [...byTask.values()].reduce((sum, usd) => sum + usd, 0);
  const unreserved = new Map<string, Waiting[]>();
  for (const call of waiting.filter((call) => !state.reservations.has(attemptId(call)))) {
    unreserved.set(call.task, [...(unreserved.get(call.task) ?? []), call]);
  }
  const reserved: Reservation[] = [];
  let spare = room;
  for (const task of inLine(state, scope, waiting, byTask)) {
    let need = stillToPay(state, scope, task) - (byTask.get(task) ?? 0);
    for (const { generation, call, attempt, ...asked } of unreserved.get(task) ?? []) {
      const usd = maxUsdOf(scope, asked);
      // When nothing else moves, the money held for tasks ahead is free to use: they may be waiting for this very task.
      const isIdle = !isBusy && byTask.size + reserved.length === 0;
      if (roundUsd((isIdle ? room : spare) - usd) < 0) continue;
      spare -= usd;
      need -= usd;
      reserved.push({ type: "budget.reserved", launch: scope.launch, task, generation, call, attempt, usd });
    }
    spare -= Math.max(need, 0);
  }
  return reserved;
}
