// A run folded once into what an overview shows at each event, so that looking at the past is a search and no replay.

import type { Digest } from "../../events/digest.ts";
import type { LoggedMessage } from "../../events/message.ts";
import { type EngineRunEvent, isEngineRunEvent, type Launch, type RunEvent } from "../../events/run-events.ts";
import { isEngineEvent } from "../../events/task-events.ts";
import { step } from "../../machines/instance.ts";
import { outlineOf } from "../../machines/outline.ts";
import type { Run } from "../../machines/run.ts";
import { SEQ_PER_MESSAGE, taskEventsIn } from "./events.ts";
import type { Method } from "./method.ts";
import { phaseOf } from "./progress.ts";
import { advanceHead, applyMessage, applyTaskEvent, newRunRecord, type RunRecord } from "./run-record.ts";
import { roundUsd, type Tally } from "./spend.ts";
import { isOfMethod, type PassRecord } from "./task-record.ts";

/** A value that holds from the event `seq` until the next mark. */
type Mark<Value> = Value & { seq: number };

export interface TaskMark {
  launch: number;
  generation: number;
  status: PassRecord["status"];
  /** What it is doing, or once it has ended, what it chose or what went wrong. */
  phase: string;
  /** The share of its planned calls that have ended. */
  progress: number;
  usd: number;
  unpricedCalls: number;
  assumedUsd: number;
  errors: PassRecord["errors"];
  stale: PassRecord["stale"];
  /** One entry for each call in flight. */
  workers: string[];
  lessons: { mode: string; entry: Digest }[];
}

interface TaskLine {
  seqs: number[];
  passes: Map<number, number[]>;
  marks: Mark<TaskMark>[];
}

export interface Timeline {
  record: RunRecord;
  /** The `seq` of every event, in order. */
  seqs: number[];
  run: Mark<Run["snapshot"]["context"] & { before: Run; event: EngineRunEvent; after: Run }>[];
  /** Once a later one has started, a launch has its tasks as it left them. */
  launches: Mark<Launch & { left?: RunRecord["tasks"] }>[];
  spend: Mark<Tally>[];
  /** `passes` has the same events by generation. */
  tasks: Map<string, TaskLine>;
  /** Whose mark each event made, so that a reader can tell which tasks differ between two moments. */
  marked: Mark<{ task: string }>[];
  /** The method's own events about the whole run. */
  methodEvents: Mark<{ event: RunEvent }>[];
}

export function newTimeline(run: string): Timeline {
  return {
    record: newRunRecord(run),
    seqs: [],
    run: [],
    launches: [],
    spend: [],
    tasks: new Map(),
    marked: [],
    methodEvents: [],
  };
}

/** How many of these ordered items come no later than the event `at`. */
export function countUpTo(items: readonly (number | { seq: number })[], at: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const item = items[middle] ?? 0;
    if ((typeof item === "number" ? item : item.seq) <= at) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function markAt<Value extends { seq: number }>(marks: Value[] = [], at: number): Value | undefined {
  return marks[countUpTo(marks, at) - 1];
}

function resultOf({ vocabulary, projection }: Method, pass: PassRecord): string {
  return pass.errors[0] ? vocabulary.say(pass.errors[0]) : (projection.resultOf?.(pass) ?? "");
}

const plannedCalls = new WeakMap<PassRecord, number>();

/** An array that was pushed to keeps room to grow, which a copy does not. */
function orSame<Item>(items: Item[], last: Item[] | undefined): Item[] {
  return items.length === last?.length && items.every((item, index) => item === last[index]) ? last : items.slice();
}

/** It runs at nearly every event of a log, so it walks the calls once, and shares what it can with the `last` mark. */
function markOf({ ledger }: RunRecord, pass: PassRecord, method: Method, seq: number, last?: TaskMark): Mark<TaskMark> {
  let [ended, usd, assumedUsd, unpricedCalls] = [0, 0, 0, 0];
  for (const { outcome, cost } of pass.calls.values()) {
    if (outcome) ended++;
    usd += cost.usd;
    assumedUsd += cost.assumedUsd;
    unpricedCalls += cost.unpricedCalls;
  }
  const workers: string[] = [];
  for (const { lease } of ledger.inFlight.values()) if (lease.task === pass.inputs.task.id) workers.push(lease.worker);
  const planned = plannedCalls.get(pass) ?? outlineOf(method.charts, pass.inputs).calls.length;
  plannedCalls.set(pass, planned);
  const phase = pass.status ? resultOf(method, pass) : phaseOf(method, pass);
  return {
    seq,
    launch: pass.launch,
    generation: pass.generation,
    status: pass.status,
    phase: phase === last?.phase ? last.phase : phase,
    progress: pass.status ? 1 : ended / Math.max(planned, pass.calls.size + 1),
    usd: roundUsd(usd),
    unpricedCalls,
    assumedUsd: roundUsd(assumedUsd),
    errors: pass.errors,
    stale: pass.stale,
    workers: orSame(workers, last?.workers),
    lessons: orSame(method.projection.lessonsOf?.(pass) ?? [], last?.lessons),
  };
}

function markSpend({ record, spend }: Timeline, seq: number): void {
  const [last, { total }] = [spend.at(-1), record.ledger];
  if (last?.calls !== total.calls || last.usd !== total.usd) spend.push({ ...total, seq });
}

function markLaunch({ launches, record }: Timeline, launch: Mark<Launch>): void {
  const last = launches.at(-1);
  // A pass that a later launch keeps is changed in place, so this takes a copy.
  const left = [...record.tasks].flatMap(([id, { pass, ...task }]) =>
    pass && pass.launch === last?.launch ? [[id, { ...task, pass: { ...pass } }] as const] : [],
  );
  if (last) last.left = new Map(left);
  launches.push(launch);
}

/** The record with the tasks that one launch took up, as that launch left them. */
export function recordAfter({ record, launches }: Timeline, launch: number): RunRecord {
  return { ...record, tasks: launches.find((one) => one.launch === launch)?.left ?? record.tasks };
}

function applyRunMessage(timeline: Timeline, message: LoggedMessage, method: Method): void {
  let before = timeline.record.run;
  if (!applyMessage(timeline.record, message, method)) return;
  for (const [index, event] of (message.events as RunEvent[]).entries()) {
    const seq = message.seq * SEQ_PER_MESSAGE + index;
    timeline.seqs.push(seq);
    markSpend(timeline, seq);
    if (!isEngineRunEvent(event)) timeline.methodEvents.push({ event, seq });
    if (!isEngineRunEvent(event) || !event.type.startsWith("launch.")) continue;
    if (event.type === "launch.started") markLaunch(timeline, { ...event, seq });
    const after = step(before, event);
    timeline.run.push({ ...after.snapshot.context, before, event, after, seq });
    before = after;
  }
}

/** `method` is the message's own. Throws `FormatError` if the message does not continue its chain. */
export function applyToTimeline(timeline: Timeline, message: LoggedMessage, method: Method): void {
  if (message.task === null) {
    applyRunMessage(timeline, message, method);
    return;
  }
  const { record } = timeline;
  // The events go in singly, since any one of them can be looked at.
  if (!advanceHead(record, message)) return;
  const { task } = message;
  const line: TaskLine = timeline.tasks.get(task) ?? { seqs: [], passes: new Map(), marks: [] };
  timeline.tasks.set(task, line);
  for (const [event, { seq, time }] of taskEventsIn([message])) {
    applyTaskEvent(record, task, event, method, time);
    const pass = record.tasks.get(task)?.pass;
    timeline.seqs.push(seq);
    line.seqs.push(seq);
    if (event.type === "pass.opened") line.passes.set(event.generation, []);
    line.passes.get(event.generation)?.push(seq);
    markSpend(timeline, seq);
    const mayShow = isEngineEvent(event) || method.projection.deliversAt?.includes(event.type);
    if (!(pass && mayShow && isOfMethod(pass, method))) continue;
    line.marks.push(markOf(record, pass, method, seq, line.marks.at(-1)));
    timeline.marked.push({ task, seq });
  }
}
