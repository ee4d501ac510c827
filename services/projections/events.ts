import type { LoggedMessage } from "../../events/message.ts";
import type { RunEvent } from "../../events/run-events.ts";
import type { TaskEvent } from "../../events/task-events.ts";

/** An event's `seq` is its message's place in the log times this, plus its place in the message. */
export const SEQ_PER_MESSAGE = 100;

type Framed<Event, Task> = Event extends { type: string }
  ? { seq: number; time: string; run: string; task: Task; type: Event["type"]; data: Omit<Event, "type"> }
  : never;

/** An event as users see it. */
export type LogEvent = Framed<TaskEvent, string> | Framed<RunEvent, null>;

export function eventsIn(run: string, { seq, time, task, events }: LoggedMessage): LogEvent[] {
  const isoTime = new Date(time).toISOString();
  return events.map(
    ({ type, ...data }, index) =>
      ({ seq: seq * SEQ_PER_MESSAGE + index, time: isoTime, run, task, type, data }) as LogEvent,
  );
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
