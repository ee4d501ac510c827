import type { Reads } from "../events/call-events.ts";
import type { Digest } from "../events/digest.ts";
import { MAX_EVENTS_PER_MESSAGE } from "../events/message.ts";
import type { Outcome } from "../events/outcome.ts";
import type { Reason } from "../events/reason.ts";
import type { WorkRole } from "../events/role.ts";
import { type EngineTaskEvent, isEngineEvent, type TaskEvent } from "../events/task-events.ts";
import { takes } from "./instance.ts";
import { contextOf, evolve, followUps, type Pass } from "./pass.ts";
import type { CallRequest } from "./wants.ts";

/** Whether an earlier result serves a call, and why or why not. */
export type Recall = (call: { id: string; role: WorkRole; key: Digest; reads: Reads }) => {
  reason: Reason;
  reuse?: { from: number; outcome: Outcome };
};

export interface Decision {
  events: TaskEvent[];
  /** The machines once these events are logged. */
  pass: Pass;
}

function openCall(pass: Pass, request: CallRequest, recall: Recall): EngineTaskEvent {
  const { id, role, mode, label } = request;
  const { key, reads } = pass.charts.keyOf(contextOf(pass), request);
  const { reason, reuse } = recall({ id, role, key, reads });
  const opening = { generation: pass.generation, call: id, role, mode, label, key, reads, reason };
  return reuse ? { type: "call.reused", ...opening, ...reuse } : { type: "call.requested", ...opening };
}

/** Asks the machine that an event from outside is meant for whether it may happen now. */
export function allows(pass: Pass, event: TaskEvent): boolean {
  if (event.generation !== pass.generation) return false;
  if (!isEngineEvent(event) || !("call" in event)) return takes(pass.task, { ...event, time: 0 });
  const call = pass.calls.get(event.call);
  return call !== undefined && takes(call.instance, { ...event, time: 0 });
}

/** Applies `events`, then adds all that the machines want in turn, as far as one message holds. */
export function decide(before: Pass, events: TaskEvent[], time: number, recall: Recall): Decision {
  const decided = [...events];
  let pass = events.reduce((next, event) => evolve(next, event, time), before);
  while (decided.length < MAX_EVENTS_PER_MESSAGE) {
    const { done, value: followUp } = followUps(pass).next();
    if (done) break;
    const event = "event" in followUp ? followUp.event : openCall(pass, followUp.request, recall);
    decided.push(event);
    pass = evolve(pass, event, time);
  }
  return { events: decided, pass };
}
