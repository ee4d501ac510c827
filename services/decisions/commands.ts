import { attemptId } from "../../events/call-events.ts";
import type { Digest } from "../../events/digest.ts";
import { AGENT_OF_ROLE, type Mode } from "../../events/refine/terms.ts";
import type { TaskEvent, TaskEventOf } from "../../events/task-events.ts";
import type { Answer, ClaimCall, ReportCall } from "../../events/work.ts";
import { allows, decide } from "../../machines/decide.ts";
import { briefFor, openPass, type Pass } from "../../machines/pass.ts";
import type { Lease } from "../projections/ledger.ts";
import { confirmed, recallFrom } from "../projections/resume.ts";
import { launchNumber } from "../projections/run-record.ts";
import type { Scope } from "../projections/scope.ts";
import { faultOf, passOf, type State } from "./state.ts";

export type Admission = TaskEventOf<"pass.opened" | "pass.kept">;

export type TaskCommand =
  | ClaimCall
  | ReportCall
  | { type: "admitTask"; task: string; admission: Admission }
  | { type: "pinLibrary"; task: string; mode: Mode; library: Digest | null }
  | { type: "loseLease"; task: string; lease: Lease }
  /** Logs what the machines still want, or halts the task if they are at fault. */
  | { type: "continue"; task: string };

function startsCalls({ record }: State, scope: Scope): boolean {
  return launchNumber(record) === scope.launch && record.run.snapshot.hasTag("startsCalls");
}

function claim(state: State, scope: Scope, command: ClaimCall): TaskEvent | undefined {
  const { task, generation, call, attempt, launch, worker, claim, attached } = command;
  const pass = state.record.tasks.get(task)?.pass;
  const role = pass?.calls.get(call)?.role;
  if (!role || launch !== scope.launch || pass?.launch !== launch || !startsCalls(state, scope)) return undefined;
  if (scope.pins.budgetUsd !== null && !state.reservations.has(attemptId(command))) return undefined;
  const { timeoutSeconds, maxTurns, maxUsd = null } = scope.pins.agents[AGENT_OF_ROLE[role]];
  const limits = { timeoutSeconds, maxTurns, maxUsd };
  return { type: "call.claimed", generation, call, attempt, launch, worker, claim, attached, limits };
}

/** The fence: only the call's current attempt is heard. Any other counts once, as spend. */
function report(state: State, pass: Pass | undefined, command: ReportCall): TaskEvent[] {
  const { task, generation, call, attempt, spend, transcript } = command;
  const { inFlight, lost } = state.record.ledger;
  const outcome = confirmed(state.record.tasks.get(task), call, command.outcome);
  const reported: TaskEvent = { type: "call.reported", generation, call, attempt, outcome, spend, transcript };
  if (pass && allows(pass, reported)) return [reported];
  const unsettled = inFlight.has(attemptId(command)) || lost.has(attemptId(command));
  return unsettled ? [{ type: "call.refused", generation, call, attempt, spend, transcript }] : [];
}

function eventsFor(state: State, scope: Scope, pass: Pass | undefined, command: TaskCommand): TaskEvent[] {
  const record = state.record.tasks.get(command.task)?.pass;
  const generation = record?.generation ?? 0;
  const ifAllowed = (event: TaskEvent | undefined) => (event && pass && allows(pass, event) ? [event] : []);
  switch (command.type) {
    case "admitTask": {
      const { admission } = command;
      const follows = admission.generation === generation + (admission.type === "pass.opened" ? 1 : 0);
      return follows && record?.launch !== scope.launch && startsCalls(state, scope) ? [admission] : [];
    }
    case "pinLibrary": {
      const { mode, library } = command;
      return record?.launch === scope.launch ? ifAllowed({ type: "library.pinned", generation, mode, library }) : [];
    }
    case "claimCall":
      return ifAllowed(claim(state, scope, command));
    case "reportCall":
      return report(state, pass, command);
    case "loseLease": {
      const { generation, call, attempt } = command.lease;
      const lost: TaskEvent = { type: "call.lost", generation, call, attempt };
      // A pass at fault has no machines to ask, and its leases must run out all the same.
      return pass ? ifAllowed(lost) : state.record.ledger.inFlight.has(attemptId(command.lease)) ? [lost] : [];
    }
    case "continue": {
      const reason = faultOf(state, command.task);
      return reason ? [{ type: "task.halted", generation, reason }] : [];
    }
  }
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
  const opened = first?.type === "pass.opened" ? first : undefined;
  const pass = opened ? openPass(opened) : before;
  if (!pass || (!first && commands[0]?.type !== "continue")) return { events };
  return decide(pass, events, time, recallFrom(state.record.tasks.get(task), scope.pins, opened?.damaged));
}

/** Read from state, so that a claim which is delivered twice gets the same answer twice. */
export function answerTo(state: State, scope: Scope, command: ClaimCall): Answer {
  const { task, generation, call, attempt, claim } = command;
  const granted = state.record.ledger.inFlight.get(attemptId(command))?.lease.claim === claim;
  const pass = passOf(state, task);
  const brief = granted && pass && briefFor(pass, call);
  if (!brief) return { type: "declined", claim };
  const agent = scope.pins.agents[AGENT_OF_ROLE[brief.role]];
  return { type: "granted", claim, run: state.record.name, task, generation, call, attempt, brief, agent };
}
