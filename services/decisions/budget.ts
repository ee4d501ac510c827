import type { AgentSettings } from "../../events/agent.ts";
import { attemptId } from "../../events/call-events.ts";
import { agentFor } from "../../events/launch.ts";
import { outlineOf } from "../../machines/outline.ts";
import type { CallRequest } from "../../machines/wants.ts";
import { grouped, sum } from "../base/lists.ts";
import { mostUsdOf } from "../projections/ledger.ts";
import type { Scope } from "../projections/scope.ts";
import { roundUsd } from "../projections/spend.ts";
import { isOfMethod, type PassRecord } from "../projections/task-record.ts";
import { typicalUsd } from "./forecast.ts";
import type { Reservation, State } from "./state.ts";
import type { Waiting } from "./waiting.ts";

export function agentOfCall({ pins }: Scope, { role, agent }: Pick<CallRequest, "role" | "agent">): AgentSettings {
  return agent ?? agentFor(pins, role);
}

export function maxUsdOf(scope: Scope, call: Pick<CallRequest, "role" | "agent">): number {
  return agentOfCall(scope, call).maxUsd ?? 0;
}

/** What a call counts as when money is set aside: its maximum or, if it takes slices, the mean of such calls so far. */
export function expectedUsdOf(
  { record: { ledger } }: State,
  scope: Scope,
  call: Pick<CallRequest, "role" | "agent">,
): number {
  const { maxUsd, price } = agentOfCall(scope, call);
  if (maxUsd !== undefined) return maxUsd;
  const ofRole = ledger.byRole.get(call.role);
  const { usd, calls } = ofRole?.usd ? ofRole : ledger.total;
  return Number((usd > 0 ? usd / calls : typicalUsd(call.role, price)).toPrecision(2));
}

/** What each attempt that is in flight or reserved can spend without asking. */
function commitments({ record, reservations }: State): { task: string; call: string; usd: number }[] {
  const inFlight = [...record.ledger.inFlight.values()].map((open) => ({ ...open.lease, usd: mostUsdOf(open) ?? 0 }));
  return [...inFlight, ...reservations.values()];
}

/** The money under the cap that nobody has spent, and that no attempt can spend without asking. */
export function uncommittedUsd(state: State, capUsd: number): number {
  return commitments(state).reduce((left, { usd }) => left - usd, capUsd - state.record.ledger.total.usd);
}

/** A task's pass, unless it belongs to another step. That one starts no more calls, and may use agents that this launch lacks. */
function passIn({ record }: State, scope: Scope, task: string): PassRecord | undefined {
  const pass = record.tasks.get(task)?.pass;
  return pass && isOfMethod(pass, scope.method) && scope.taskById.has(task) ? pass : undefined;
}

/** Money that is promised and not yet in the ledger, by task. It covers the slices that attempts have yet to ask for. */
function promised(state: State, scope: Scope): Map<string, number> {
  const byTask = new Map<string, number>();
  for (const { task, call, usd } of commitments(state)) {
    const role = passIn(state, scope, task)?.calls.get(call)?.role;
    const isSliced = role && agentFor(scope.pins, role).maxUsd === undefined;
    const expected = isSliced ? Math.max(usd, expectedUsdOf(state, scope, { role })) : usd;
    byTask.set(task, (byTask.get(task) ?? 0) + expected);
  }
  return byTask;
}

/** What the rest of a task's pass may cost, if nothing more has to be repaired or tried again. */
function stillToPay(state: State, scope: Scope, task: string): number {
  const pass = passIn(state, scope, task);
  if (!pass) return 0;
  const left = outlineOf(scope.method.charts, pass.inputs).calls.filter(({ id }) => !pass.calls.get(id)?.outcome);
  return sum(left.map((call) => expectedUsdOf(state, scope, call)));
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
  const byTask = promised(state, scope);
  const room = capUsd - state.record.ledger.total.usd - sum([...byTask.values()]);
  const unreserved = waiting.filter((call) => !state.reservations.has(attemptId(call)));
  const unreservedByTask = new Map(grouped(unreserved, ({ task }) => task));
  const reserved: Reservation[] = [];
  let spare = room;
  for (const task of inLine(state, scope, waiting, byTask)) {
    let need = stillToPay(state, scope, task) - (byTask.get(task) ?? 0);
    for (const { generation, call, attempt, ...asked } of unreservedByTask.get(task) ?? []) {
      const usd = expectedUsdOf(state, scope, asked);
      // When nothing else moves, the money held for tasks ahead is free to use: they may be waiting for this very task.
      const isIdle = !isBusy && byTask.size + reserved.length === 0;
      // A guess must not keep a run from making its first call.
      const neededUsd = isIdle && state.record.ledger.total.usd === 0 ? maxUsdOf(scope, asked) : usd;
      if (roundUsd((isIdle ? room : spare) - neededUsd) < 0) continue;
      spare -= usd;
      need -= usd;
      reserved.push({
        type: "budget.reserved",
        launch: scope.launch,
        task,
        generation,
        call,
        attempt,
        usd: maxUsdOf(scope, asked),
      });
    }
    spare -= Math.max(need, 0);
  }
  return reserved;
}
