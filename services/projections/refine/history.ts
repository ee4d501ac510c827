// One task's events regrouped by what they are about, for people. Unlike a task's record it keeps every pass and attempt.

import type { Spend, Tally } from "../../../events/agent.ts";
import type { Sent, Transcript } from "../../../events/call-events.ts";
import type { Digest } from "../../../events/digest.ts";
import type { MethodId } from "../../../events/launch.ts";
import type { LoggedMessage } from "../../../events/message.ts";
import type { Outcome } from "../../../events/outcome.ts";
import type { RefineInputs } from "../../../events/refine/events.ts";
import { sayOfRefine } from "../../../events/refine/reasons.ts";
import type { ShownEventOf, ShownTaskEvent } from "../../../events/refine/shown-events.ts";
import type { Arm, Mode, Role, TaskStatus } from "../../../events/refine/terms.ts";
import { shown } from "../../../events/shown.ts";
import { whyNotOk } from "../../../machines/refine/rollouts.ts";
import { type Moment, taskEventsIn } from "../events.ts";
import type { Method } from "../method.ts";
import { chargeFor, chargeForLost, sumOf } from "../spend.ts";

export interface AttemptHistory {
  attempt: number;
  worker: string;
  claim: string;
  launch: number;
  maxUsd: number | null;
  claimed: Moment;
  ended?: Moment;
  /** `refused` is a result that came after its lease was lost. */
  status: "running" | "reported" | "lost" | "refused";
  outcome?: Outcome;
  spend?: Spend;
  transcript?: Transcript | null;
  /** Also of an attempt that was lost, where its worker had told of it. */
  sent?: Sent | undefined;
}

export interface CallHistory {
  id: string;
  role: Role;
  mode: Arm | "base";
  label: string;
  key: Digest;
  /** Why it was reused, or why it had to run. */
  reason: string;
  opened: Moment;
  ended?: Moment;
  /** The pass in which an agent really ran, if that is an earlier one. The attempts are then that pass's. */
  reusedFrom: number | null;
  attempts: AttemptHistory[];
  outcome?: Outcome;
}

export interface Span<Start extends ShownTaskEvent["type"], End extends ShownTaskEvent["type"]> {
  started: ShownEventOf<Start> & Moment;
  ended?: ShownEventOf<End> & Moment;
}

export interface PassHistory {
  /** Its name. Only a pass of `refine` has all of `inputs`, and modes and selections. */
  method: string;
  generation: number;
  launch: number;
  opened: Moment;
  ended?: Moment;
  reasons: string[];
  inputs: RefineInputs;
  status: TaskStatus | "halted" | null;
  errors: string[];
  /** Changes that --keep-stale overrode. */
  stale: string[];
  calls: CallHistory[];
  triage?: ShownEventOf<"triage.made"> & Moment;
  stages: Span<"stage.started", "stage.ended">[];
  selections: Span<"selection.started", "selection.made">[];
  modes: Partial<Record<Mode, Span<"library.pinned", "mode.ended">>>;
}

export function costOfCall({ attempts }: CallHistory): Tally {
  return sumOf(
    attempts.flatMap(({ status, spend, transcript, maxUsd }) => {
      if (status === "lost") return [chargeForLost(maxUsd)];
      return spend && transcript ? [chargeFor(spend, maxUsd)] : [];
    }),
  );
}

/** Why a call's result cannot be used. */
export function problemOf(outcome: Outcome | undefined): string | null {
  const fault = (outcome?.kind === "rollout" || outcome?.kind === "failed") && whyNotOk(outcome);
  return fault ? sayOfRefine(fault) : null;
}

type CallEvent = Extract<ShownTaskEvent, { call: string }>;

function applyToCall(passes: PassHistory[], pass: PassHistory, event: CallEvent, at: Moment): void {
  if (event.type === "call.requested" || event.type === "call.reused") {
    const { call: id, role, mode, label, key, reason } = event;
    const reusedFrom = event.type === "call.reused" ? event.from : null;
    const source = passes.find(({ generation }) => generation === reusedFrom);
    const attempts = source?.calls.find((call) => call.key === key)?.attempts ?? [];
    pass.calls.push({ id, role, mode, label, key, reason, opened: at, reusedFrom, attempts });
    return;
  }
  const call = pass.calls.find(({ id }) => id === event.call);
  if (!call) return;
  if (event.type === "call.ended") {
    Object.assign(call, { outcome: event.outcome, ended: at });
  } else if (event.type === "call.claimed") {
    const { attempt, worker, claim, launch, limits } = event;
    call.attempts.push({ attempt, worker, claim, launch, maxUsd: limits.maxUsd, claimed: at, status: "running" });
  } else {
    const attempt = call.attempts.find(({ attempt }) => attempt === event.attempt);
    if (!attempt) return;
    attempt.ended ??= at;
    attempt.status = event.type === "call.lost" ? "lost" : event.type === "call.refused" ? "refused" : "reported";
    if (event.type !== "call.lost") Object.assign(attempt, { spend: event.spend, transcript: event.transcript });
    attempt.sent = (event.type === "call.lost" ? event.sent : event.transcript) ?? attempt.sent;
    if (event.type === "call.reported") attempt.outcome = event.outcome;
  }
}

function loseRunningAttempts(pass: PassHistory | undefined, at: Moment): void {
  for (const attempt of pass?.calls.flatMap(({ attempts }) => attempts) ?? []) {
    if (attempt.status === "running") Object.assign(attempt, { status: "lost", ended: at });
  }
}

function applyToPass(pass: PassHistory, event: ShownTaskEvent, at: Moment): void {
  const end = (span: object | undefined) => span && Object.assign(span, { ended: { ...event, ...at } });
  switch (event.type) {
    case "pass.kept":
      pass.stale = event.stale;
      break;
    case "triage.made":
      pass.triage = { ...event, ...at };
      break;
    case "library.pinned":
      pass.modes[event.mode] = { started: { ...event, ...at } };
      break;
    case "stage.started":
      pass.stages.push({ started: { ...event, ...at } });
      break;
    case "selection.started":
      pass.selections.push({ started: { ...event, ...at } });
      break;
    case "stage.ended":
      end(pass.stages.find(({ started }) => started.mode === event.mode && started.label === event.label));
      break;
    case "selection.made":
      end(pass.selections.find(({ started }) => started.mode === event.mode));
      break;
    case "mode.ended":
      end(pass.modes[event.mode]);
      break;
    case "task.ended":
      Object.assign(pass, { status: event.status, errors: event.errors, ended: at });
      break;
    case "task.halted":
      Object.assign(pass, { status: "halted", errors: [event.reason], ended: at });
      loseRunningAttempts(pass, at);
  }
}

/** Every pass over a task, oldest first. */
export function historyOf(messages: LoggedMessage[], methodOf: (id: MethodId) => Method): PassHistory[] {
  const passes: PassHistory[] = [];
  for (const [logged, at, method] of taskEventsIn(messages)) {
    const event = shown(logged, methodOf(method).vocabulary.say) as ShownTaskEvent;
    if (event.type === "pass.opened") {
      const { generation, launch, reasons, inputs } = event;
      const blank = { status: null, errors: [], stale: [], calls: [], stages: [], selections: [], modes: {} };
      loseRunningAttempts(passes.at(-1), at);
      passes.push({ method: method.name, generation, launch, reasons, inputs, opened: at, ...blank });
    }
    const pass = passes.findLast(({ generation }) => generation === event.generation);
    if (pass && "call" in event) applyToCall(passes, pass, event, at);
    else if (pass) applyToPass(pass, event, at);
  }
  return passes;
}
