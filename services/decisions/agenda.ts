import { attemptId } from "../../events/call-events.ts";
import { MAX_EVENTS_PER_MESSAGE } from "../../events/message.ts";
import type { Reason } from "../../events/reason.ts";
import { because } from "../../events/reasons.ts";
import type { EngineRunEvent, StopKind } from "../../events/run-events.ts";
import { type Lease, leasesIn } from "../projections/ledger.ts";
import type { Scope } from "../projections/scope.ts";
import { roundUsd } from "../projections/spend.ts";
import { expectedUsdOf, reserve, uncommittedUsd } from "./budget.ts";
import type { TaskCommand } from "./commands.ts";
import type { Turn } from "./policy.ts";
import { askingIn, type SliceAnswer, sliceAnswersIn, slicesAnswered } from "./slices.ts";
import { faultOf, type State, wantsOf } from "./state.ts";
import { type Cursors, nextTurns } from "./turns.ts";
import { tasksTakenUp, type Waiting, waitingCalls } from "./waiting.ts";

/** All that is outstanding in a launch. It follows from state alone, so a crash anywhere only delays it. */
export interface Agenda {
  turns: Turn[];
  commands: TaskCommand[];
  /** Events for the run's own subject. They hold only for the head that they were decided on. */
  runEvents: EngineRunEvent[];
  /** Attempts to put before workers. Each waits until its `notBefore`. */
  offers: Waiting[];
  revoke: Lease[];
  funded: SliceAnswer[];
  /** Set when the launch may end. */
  end?: "done" | StopKind;
}

function taskCommands(state: State, scope: Scope, leases: Lease[]): TaskCommand[] {
  // A worker that shared a process with an earlier launcher is gone with it: there is no lease to wait out.
  const orphaned = leases.filter(({ attached, launch }) => attached && launch < scope.launch);
  const commands: TaskCommand[] = orphaned.map((lease) => ({ type: "loseLease", task: lease.task, lease }));
  for (const task of tasksTakenUp(state, scope)) {
    if (faultOf(state, task) || wantsOf(state, task)?.followUps) commands.push({ type: "continue", task });
  }
  return commands;
}

function pausing({ launch }: Scope, reason: Reason): EngineRunEvent[] {
  return [{ type: "launch.stopping", launch, as: "paused", reason }];
}

/** What this log may spend. */
function capOf({ pins: { budgetUsd, spentElsewhereUsd = 0, heldBackUsd = 0 } }: Scope): number {
  return (budgetUsd ?? Number.POSITIVE_INFINITY) - spentElsewhereUsd - heldBackUsd;
}

function underBudget(state: State, scope: Scope, agenda: Agenda, budgetUsd: number): Agenda {
  const { spentElsewhereUsd = 0, heldBackUsd } = scope.pins;
  const waiting = agenda.offers;
  const offers = waiting.filter((call) => state.reservations.has(attemptId(call)));
  const isBusy = agenda.turns.length + agenda.commands.length > 0;
  // Calls that are paid for in part come before new ones.
  if (askingIn(state.record.ledger).length > 0) return { ...agenda, offers };
  const runEvents = reserve(state, scope, waiting, capOf(scope), isBusy).slice(0, MAX_EVENTS_PER_MESSAGE);
  const { inFlight, total } = state.record.ledger;
  const moving = offers.length + runEvents.length + inFlight.size;
  const [next] = waiting;
  if (isBusy || moving > 0 || !next) return { ...agenda, offers, runEvents };
  const spentUsd = roundUsd(total.usd + spentElsewhereUsd);
  const reason = because("budget-spent", {
    spentUsd,
    budgetUsd,
    nextUsd: expectedUsdOf(state, scope, next),
    ...(heldBackUsd && { heldBackUsd }),
  });
  return { ...agenda, offers, runEvents: pausing(scope, reason) };
}

export function agendaOf(state: State, scope: Scope, cursors: Cursors): Agenda {
  const { snapshot } = state.record.run;
  const { ledger } = state.record;
  const leases = leasesIn(ledger);
  const commands = taskCommands(state, scope, leases);
  // An interrupted launch grants nothing more: the run's other log may already be spending what is left.
  const mayGrant = snapshot.hasTag("startsCalls") || snapshot.hasTag("awaitsCalls");
  const runEvents = mayGrant ? slicesAnswered(ledger, uncommittedUsd(state, capOf(scope))) : [];
  const funded = sliceAnswersIn(ledger);
  const quiet: Agenda = { turns: [], commands, runEvents, offers: [], revoke: [], funded };
  if (!snapshot.hasTag("startsCalls")) {
    const waits = commands.length > 0 || (snapshot.hasTag("awaitsCalls") && leases.length > 0);
    const revoke = snapshot.hasTag("revokesCalls") ? leases : [];
    return { ...quiet, revoke, end: waits ? undefined : snapshot.context.stop?.as };
  }
  for (const task of tasksTakenUp(state, scope)) {
    const reason = wantsOf(state, task)?.pause;
    if (reason) return { ...quiet, runEvents: pausing(scope, reason) };
  }
  const turns = nextTurns(state.record, scope, cursors);
  if (cursors.size === 0) return { ...quiet, end: "done" };
  const agenda = { ...quiet, turns, offers: waitingCalls(state, scope) };
  return scope.pins.budgetUsd === null ? agenda : underBudget(state, scope, agenda, scope.pins.budgetUsd);
}
