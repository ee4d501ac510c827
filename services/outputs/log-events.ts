import type { ShownSidesCompared } from "../../events/compare/shown-events.ts";
import type { ShownLearnEvent } from "../../events/learn/shown-events.ts";
import type { LoggedMessage } from "../../events/message.ts";
import type { ShownRunEvent, ShownTaskEvent } from "../../events/refine/shown-events.ts";
import { shown } from "../../events/shown.ts";
import { methodOf } from "../decisions/methods.ts";
import { SEQ_PER_MESSAGE } from "../projections/events.ts";

type Framed<Event, Task> = Event extends { type: string }
  ? { seq: number; time: string; run: string; task: Task; type: Event["type"]; data: Omit<Event, "type"> }
  : never;

/** An event as users see it. */
export type LogEvent =
  Framed<ShownTaskEvent | ShownSidesCompared | ShownLearnEvent, string> | Framed<ShownRunEvent, null>;

export function eventsIn(run: string, { seq, time, task, events, method }: LoggedMessage): LogEvent[] {
  const { say } = methodOf(method).vocabulary;
  const isoTime = new Date(time).toISOString();
  return events.map((event, index) => {
    const { type, ...data } = shown(event, say);
    return { seq: seq * SEQ_PER_MESSAGE + index, time: isoTime, run, task, type, data } as LogEvent;
  });
}
