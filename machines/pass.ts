import type { Brief } from "../events/briefs.ts";
import { digestOf } from "../events/digest.ts";
import type { Role } from "../events/refine/terms.ts";
import type { TaskEvent, TaskEventOf } from "../events/task-events.ts";
import { callMachine } from "./call.ts";
import { IllegalEventError, type Instance, start, step, takes } from "./instance.ts";
import { briefOf } from "./refine/brief.ts";
import { selectionMachine } from "./refine/selection.ts";
import { stageMachine } from "./refine/stage.ts";
import { taskMachine } from "./refine/task.ts";
import type { CallRequest, TimedEvent } from "./wants.ts";

type Part = Instance<typeof stageMachine | typeof selectionMachine>;

interface Call {
  request: CallRequest;
  /** The part that asked for it, or null for the task. */
  owner: string | null;
  instance: Instance<typeof callMachine>;
}

/** The machines of one pass over a task. They never meet: only logged events pass between them. */
export interface Pass {
  generation: number;
  task: Instance<typeof taskMachine>;
  /** Stages and selections, by `<mode>/<label>`. */
  parts: ReadonlyMap<string, Part>;
  calls: ReadonlyMap<string, Call>;
}

export type FollowUp = { event: TaskEvent } | Omit<Call, "instance">;

function partId(event: TaskEventOf<"stage.started" | "stage.ended" | "selection.started" | "selection.made">): string {
  return `${event.mode}/${"label" in event ? event.label : "select"}`;
}

function withEntry<Value>(map: ReadonlyMap<string, Value>, id: string, value: Value): Map<string, Value> {
  return new Map(map).set(id, value);
}

function need<Value>(value: Value | undefined, event: TaskEvent): Value {
  if (value === undefined) throw new IllegalEventError(`no machine is waiting for this ${event.type}`);
  return value;
}

export function openPass(opened: TaskEventOf<"pass.opened">): Pass {
  return { generation: opened.generation, task: start(taskMachine, opened), parts: new Map(), calls: new Map() };
}

/** What the machines ask to have logged next, and the calls that they ask for and do not have yet. */
export function* followUps(pass: Pass): Generator<FollowUp> {
  for (const { instance } of pass.calls.values()) {
    for (const want of instance.wants) if (want.kind === "event") yield want;
  }
  for (const [owner, { wants }] of [...pass.parts, [null, pass.task] as const]) {
    for (const want of wants) {
      if (want.kind === "call" && !pass.calls.has(want.request.id)) yield { request: want.request, owner };
      if (want.kind === "event" && !hasStarted(pass, want.event)) yield want;
    }
  }
}

function hasStarted(pass: Pass, event: TaskEvent): boolean {
  return (event.type === "stage.started" || event.type === "selection.started") && pass.parts.has(partId(event));
}

/** A machine's message to another counts only if it is, field for field, what that machine has to say. */
function checkWanted(pass: Pass, event: TaskEvent): void {
  for (const followUp of followUps(pass)) {
    if (!("event" in followUp) || followUp.event.type !== event.type) continue;
    if (followUp.event === event || digestOf(followUp.event) === digestOf(event)) return;
  }
  throw new IllegalEventError(`no machine asked for this ${event.type}`);
}

function toTask(pass: Pass, event: TimedEvent): Pass {
  return { ...pass, task: step(pass.task, event) };
}

function toPart(pass: Pass, id: string, event: TimedEvent): Pass {
  return { ...pass, parts: withEntry(pass.parts, id, step(need(pass.parts.get(id), event), event)) };
}

function toCall(pass: Pass, id: string, event: TimedEvent, call = need(pass.calls.get(id), event)): Pass {
  return { ...pass, calls: withEntry(pass.calls, id, { ...call, instance: step(call.instance, event) }) };
}

function newCall(pass: Pass, event: TaskEventOf<"call.requested" | "call.reused">): Call {
  const { retry } = pass.task.snapshot.context.inputs;
  for (const followUp of followUps(pass)) {
    if (!("request" in followUp) || followUp.request.id !== event.call) continue;
    return { ...followUp, instance: start(callMachine, { generation: pass.generation, call: event.call, retry }) };
  }
  throw new IllegalEventError(`no machine asked for the call ${event.call}`);
}

/** Feeds one logged event to the machines that it concerns. Throws `IllegalEventError` if it does not fit. */
export function evolve(pass: Pass, logged: TaskEvent, time: number): Pass {
  if (logged.type === "pass.opened") return openPass(logged);
  if (logged.type === "call.refused" || logged.type === "task.halted") return pass;
  if (logged.generation !== pass.generation) {
    throw new IllegalEventError(`${logged.type} of generation ${logged.generation} came in ${pass.generation}`);
  }
  const event = { ...logged, time };
  switch (event.type) {
    case "pass.kept": {
      const open = [...pass.calls].filter(([, { instance }]) => takes(instance, event));
      return open.reduce((next, [id]) => toCall(next, id, event), pass);
    }
    case "library.pinned":
      return toTask(pass, event);
    case "call.requested":
    case "call.reused":
      return toCall(pass, event.call, event, newCall(pass, event));
    case "call.claimed":
    case "call.reported":
    case "call.lost":
      return toCall(pass, event.call, event);
  }
  checkWanted(pass, logged);
  switch (event.type) {
    case "call.ended": {
      const { owner } = need(pass.calls.get(event.call), event);
      const next = toCall(pass, event.call, event);
      return owner === null ? toTask(next, event) : toPart(next, owner, event);
    }
    case "stage.started":
      return { ...pass, parts: withEntry<Part>(pass.parts, partId(event), start(stageMachine, event)) };
    case "selection.started": {
      const selection = start(selectionMachine, { started: event, inputs: pass.task.snapshot.context.inputs });
      return { ...pass, parts: withEntry<Part>(pass.parts, partId(event), selection) };
    }
    case "stage.ended":
    case "selection.made":
      return toTask(toPart(pass, partId(event), event), event);
    case "mode.ended":
    case "task.ended":
      return toTask(pass, event);
  }
}

export interface WaitingCall {
  call: string;
  role: Role;
  attempt: number;
  notBefore: number;
}

export interface PassWants {
  /** True when a decision was cut short and more is to be logged. */
  followUps: boolean;
  workers: WaitingCall[];
  /** Why the run should pause. */
  pause: string | undefined;
}

/** What is outstanding. It is read from state alone, so that whoever loads the log sees the same work. */
export function wants(pass: Pass): PassWants {
  const outstanding: PassWants = { followUps: !followUps(pass).next().done, workers: [], pause: undefined };
  for (const [call, { request, instance }] of pass.calls) {
    for (const want of instance.wants) {
      if (want.kind === "pause") outstanding.pause = `the ${request.role} cannot go on: ${want.reason}`;
      if (want.kind !== "worker") continue;
      const attempt = instance.snapshot.context.attempt + 1;
      outstanding.workers.push({ call, role: request.role, attempt, notBefore: want.notBefore });
    }
  }
  return outstanding;
}

export function briefFor(pass: Pass, call: string): Brief | undefined {
  const request = pass.calls.get(call)?.request;
  return request && briefOf(pass.task.snapshot.context, request);
}
