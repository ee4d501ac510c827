import { attemptId, type Sent } from "../../events/call-events.ts";
import { channelOf } from "../../events/logs.ts";
import { because } from "../../events/reasons.ts";
import { type EngineTaskEvent, isEvent, type TaskEvent } from "../../events/task-events.ts";
import type { Answer, ClaimCall, ReportCall } from "../../events/work.ts";
import { allows, decide } from "../../machines/decide.ts";
import { briefFor, openPass, type Pass } from "../../machines/pass.ts";
import type { Lease } from "../projections/ledger.ts";
import { launchNumber, pinsOfLaunch } from "../projections/run-record.ts";
import type { Scope } from "../projections/scope.ts";
import { isOfMethod } from "../projections/task-record.ts";
import { agentOfCall } from "./budget.ts";
import type { Intake } from "./intake.ts";
import { policyOf } from "./methods.ts";
import type { Supply } from "./policy.ts";
import { confirmed, recallFrom } from "./resume.ts";
import { faultOf, passOf, type State } from "./state.ts";

export type TaskCommand =
  | ClaimCall
  | ReportCall
  | { type: "takeUpTask"; task: string; intake: Intake }
  | { type: "supplyPass"; task: string; supply: Supply }
  | { type: "loseLease"; task: string; lease: Lease; sent?: Sent | undefined }
  /** Logs what the machines still want, or halts the task if they are at fault. */
  | { type: "continue"; task: string };

function startsCalls({ record }: State, scope: Scope): boolean {
  return launchNumber(record) === scope.launch && record.run.snapshot.hasTag("startsCalls");
}

function claim(state: State, scope: Scope, pass: Pass | undefined, command: ClaimCall): EngineTaskEvent | undefined {
  const { task, generation, call, attempt, launch, worker, claim, attached } = command;
  const request = pass?.calls.get(call)?.request;
  const isTakenUp = launch === scope.launch && state.record.tasks.get(task)?.pass?.launch === launch;
  if (!request || !isTakenUp || !startsCalls(state, scope)) return undefined;
  if (scope.pins.budgetUsd !== null && !state.reservations.has(attemptId(command))) return undefined;
  const { timeoutSeconds, maxTurns, maxUsd = null } = agentOfCall(scope, request);
  const limits = { timeoutSeconds, maxTurns, maxUsd };
  return { type: "call.claimed", generation, call, attempt, launch, worker, claim, attached, limits };
}

/** The fence: only the call's current attempt is heard. Any other counts once, as spend. */
function report(state: State, pass: Pass | undefined, command: ReportCall): EngineTaskEvent[] {
  const { task, generation, call, attempt, spend, transcript } = command;
  const { inFlight, lost } = state.record.ledger;
  const outcome = confirmed(state.record.tasks.get(task), call, command.outcome);
  const reported: EngineTaskEvent = { type: "call.reported", generation, call, attempt, outcome, spend, transcript };
  if (pass && allows(pass, reported)) return [reported];
  // Format 1 judged without passes, and a verdict that it paid for may come only now.
  if (!state.record.tasks.get(task)?.pass && inFlight.has(attemptId(command))) return [reported];
  const unsettled = inFlight.has(attemptId(command)) || lost.has(attemptId(command));
  return unsettled ? [{ type: "call.refused", generation, call, attempt, spend, transcript }] : [];
}

function eventsFor(state: State, scope: Scope, pass: Pass | undefined, command: TaskCommand): TaskEvent[] {
  const record = state.record.tasks.get(command.task)?.pass;
  const generation = record?.generation ?? 0;
  const ifAllowed = (event: TaskEvent | undefined) => (event && pass && allows(pass, event) ? [event] : []);
  switch (command.type) {
    case "takeUpTask": {
      const { intake } = command;
      const follows = intake.generation === generation + (intake.type === "pass.opened" ? 1 : 0);
      return follows && record?.launch !== scope.launch && startsCalls(state, scope) ? [intake] : [];
    }
    case "supplyPass":
      return record?.launch === scope.launch ? ifAllowed(command.supply.event(generation)) : [];
    case "claimCall":
      return ifAllowed(claim(state, scope, pass, command));
    case "reportCall":
      return report(state, pass, command);
    case "loseLease": {
      const { generation, call, attempt } = command.lease;
      const { sent } = command;
      const lost: EngineTaskEvent = { type: "call.lost", generation, call, attempt, ...(sent && { sent }) };
      // A pass at fault has no machines to ask, and its leases must run out all the same.
      return pass ? ifAllowed(lost) : state.record.ledger.inFlight.has(attemptId(command.lease)) ? [lost] : [];
    }
    case "continue": {
      const detail = faultOf(state, command.task);
      if (!detail) return [];
      return [{ type: "task.halted", generation, reason: because("illegal-event", { detail }) } as EngineTaskEvent];
    }
  }
}

function asLaunched({ record }: State, scope: Scope, launch: number | undefined): Scope {
  return { ...scope, pins: pinsOfLaunch(record, launch) ?? scope.pins };
}

interface Decided {
  events: TaskEvent[];
  pass?: Pass;
}

/** A command's events with all that follows from them. None means that it was refused, or was carried out before. */
export function decideCommand(state: State, scope: Scope, command: TaskCommand, time: number): Decided {
  return decideTogether(state, scope, command.task, [command], time);
}

/** Several commands in one decision. Each is judged by the state before them all, so each must be for another call. */
export function decideTogether(
  state: State,
  scope: Scope,
  task: string,
  commands: TaskCommand[],
  time: number,
): Decided {
  const before = passOf(state, task);
  const events = commands.flatMap((command) => eventsFor(state, scope, before, command));
  const [first] = events;
  const opened = isEvent(first, "pass.opened") ? first : undefined;
  const pass = opened ? openPass(scope.method.charts, opened) : before;
  if (!pass || (!first && commands[0]?.type !== "continue")) return { events };
  const record = state.record.tasks.get(task);
  // What follows a result in another method's pass goes by that method's rules and agents.
  const isForeign = !opened && record?.pass && !isOfMethod(record.pass, scope.method);
  const own = isForeign ? asLaunched(state, scope, record.pass?.launch) : scope;
  return decide(pass, events, time, recallFrom(record, own, policyOf(own), opened?.damaged));
}

/** Read from state, so that a claim which is delivered twice gets the same answer twice. */
export function answerTo(state: State, own: Scope, command: ClaimCall): Answer {
  // A coordinator may hear a claim that another launch granted, with agents that its own lacks.
  const scope = asLaunched(state, own, command.launch);
  const { task, generation, call, attempt, claim } = command;
  const granted = state.record.ledger.inFlight.get(attemptId(command))?.lease.claim === claim;
  const pass = passOf(state, task);
  const request = granted && pass?.calls.get(call)?.request;
  const brief = pass && request && briefFor(pass, call);
  if (!request || !brief) return { type: "declined", claim };
  const agent = agentOfCall(scope, request);
  const run = channelOf(state.record.name, state.record.log);
  const sliced = scope.pins.budgetUsd !== null && agent.maxUsd === undefined;
  const { repository } = scope.pins;
  const terms = { ...(sliced && { sliced }), ...(repository && { repository }) };
  return { type: "granted", claim, run, task, generation, call, attempt, brief, agent, ...terms };
}
