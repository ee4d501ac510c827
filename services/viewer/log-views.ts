// Places in the log. With a task they count that task's events only, or those of one of its passes.

import { oneLine } from "../base/wording.ts";
import { eventText } from "../outputs/event-text.ts";
import { eventsIn, type LogEvent } from "../outputs/log-events.ts";
import { messageOfEvent } from "../projections/events.ts";
import { countUpTo } from "../projections/timeline.ts";
import { placeOf } from "./paging.ts";
import type { WatchedRun } from "./watched-run.ts";

const EVENTS_PER_PAGE = 100;
const MAX_TEXT_CHARS = 300;

interface Within {
  task?: string;
  pass?: number;
}

function seqsOf({ timeline }: WatchedRun, { task, pass = 0 }: Within): number[] {
  if (task === undefined) return timeline.seqs;
  const line = timeline.tasks.get(task);
  return line?.passes.get(pass) ?? line?.seqs ?? [];
}

async function eventsBetween(run: WatchedRun, task: string | undefined, first = 0, last = 0): Promise<LogEvent[]> {
  if (last === 0) return [];
  const messages = task ? await run.messagesOf(task, last) : run.log.read({ from: messageOfEvent(first), until: last });
  const events: LogEvent[] = [];
  for await (const message of messages) events.push(...eventsIn(run.log.run, message));
  return events.filter(({ seq }) => seq >= first);
}

function lineOf(event: LogEvent) {
  const { seq, time, task, type } = event;
  return { seq, time, task, type, text: oneLine(eventText(event), MAX_TEXT_CHARS) };
}

/** `index` counts from 1, and is 0 before a task's first event. */
export async function position(run: WatchedRun, at: number, within: Within) {
  const seqs = seqsOf(run, within);
  const index = countUpTo(seqs, at);
  const [event] = await eventsBetween(run, within.task, seqs[index - 1], seqs[index - 1]);
  return { index, total: seqs.length, event: event && lineOf(event) };
}

export function seek(run: WatchedRun, index: number, within: Within) {
  const seqs = seqsOf(run, within);
  return { seq: seqs[Math.min(index, seqs.length) - 1] ?? run.seqAt(0) };
}

/** The latest first. */
export async function events(run: WatchedRun, at: number, page: number, within: Within) {
  const seqs = seqsOf(run, within);
  const { start, end, ...place } = placeOf(countUpTo(seqs, at), page, EVENTS_PER_PAGE);
  const found = await eventsBetween(run, within.task, seqs[place.total - end], seqs[place.total - start - 1]);
  return { ...place, items: found.map(lineOf).reverse() };
}

export async function event(run: WatchedRun, seq: number): Promise<LogEvent | null> {
  return (await eventsBetween(run, undefined, run.seqAt(seq), run.seqAt(seq)))[0] ?? null;
}
