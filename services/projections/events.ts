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
