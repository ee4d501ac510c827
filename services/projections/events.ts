import type { MethodId } from "../../events/launch.ts";
import type { LoggedMessage } from "../../events/message.ts";
import type { TaskEvent } from "../../events/task-events.ts";

/** An event's `seq` is its message's place in the log times this, plus its place in the message. */
export const SEQ_PER_MESSAGE = 100;

/** Where an event stands in the run's log, and when it was decided, in milliseconds since 1970. */
export interface Moment {
  seq: number;
  time: number;
}

export function* taskEventsIn(messages: LoggedMessage[]): Generator<[TaskEvent, Moment, MethodId]> {
  for (const { task, events, seq, time, method } of messages) {
    if (task === null) continue;
    for (const [index, event] of events.entries()) yield [event, { seq: seq * SEQ_PER_MESSAGE + index, time }, method];
  }
}

/** The place in the log of the message that holds an event. */
export function messageOfEvent(seq: number): number {
  return Math.floor(seq / SEQ_PER_MESSAGE);
}

/** The message as far as the event `until`. */
export function cutAt(message: LoggedMessage, until: number): LoggedMessage {
  const kept = until - message.seq * SEQ_PER_MESSAGE + 1;
  return kept >= message.events.length
    ? message
    : ({ ...message, events: message.events.slice(0, kept) } as LoggedMessage);
}
