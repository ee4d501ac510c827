// A run folded once into what an overview shows at each event, so that looking at the past is a search and no replay.

import type { Digest } from "../../../events/digest.ts";
import type { LoggedMessage } from "../../../events/message.ts";
import type { RefineRunEvent } from "../../../events/refine/events.ts";
import { sayOfRefine } from "../../../events/refine/reasons.ts";
import { Mode } from "../../../events/refine/terms.ts";
import { refineVocabulary } from "../../../events/refine/vocabulary.ts";
import type { EngineRunEvent } from "../../../events/run-events.ts";
import { step } from "../../../machines/instance.ts";
import { outlineOf } from "../../../machines/outline.ts";
import { refineCharts } from "../../../machines/refine/charts.ts";
import type { Run } from "../../../machines/run.ts";
import { SEQ_PER_MESSAGE, taskEventsIn } from "../events.ts";
import { phaseOf } from "../progress.ts";
import { advanceHead, applyMessage, applyTaskEvent, newRunRecord } from "../run-record.ts";
import { sumOf, type Tally } from "../spend.ts";
import type { Folding } from "../task-record.ts";
import { refineMethod } from "./method.ts";
import { type RefinePass, type RefineRecord, refineFold } from "./record.ts";

const REFINING: Folding = { vocabulary: refineVocabulary, projection: refineFold };

/** A value that holds from the event `seq` until the next mark. */
type Mark<Value> = Value & { seq: number };

export interface TaskMark {
  launch: number;
  status: RefinePass["status"];
  /** What it is doing, or once it has ended, what it chose or what went wrong. */
  phase: string;
  /** The share of its planned calls that have ended. */
  progress: number;
  usd: number;
  unpricedCalls: number;
  assumedUsd: number;
  errors: RefinePass["errors"];
  stale: RefinePass["stale"];
  /** One entry for each call in flight. */
  workers: string[];
  lessons: { mode: Mode; entry: Digest }[];
}

export interface Timeline {
  record: RefineRecord;
  /** The `seq` of every event, in order. */
  seqs: number[];
  run: Mark<Run["snapshot"]["context"] & { before: Run; event: EngineRunEvent; after: Run }>[];
  spend: Mark<Tally>[];
  tasks: Map<string, { seqs: number[]; marks: Mark<TaskMark>[] }>;
  /** When each library entry was retired. */
  retired: Map<Digest, number>;
}

export function newTimeline(run: string): Timeline {
  return {
    record: newRunRecord(run) as RefineRecord,
    seqs: [],
    run: [],
    spend: [],
    tasks: new Map(),
    retired: new Map(),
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

function resultOf({ errors, modes }: RefinePass): string {
  const choices = Mode.options.flatMap((mode) => {
    const chosen = modes[mode]?.selection?.chosen;
    return chosen ? [`${mode} chose ${chosen.label}`] : [];
  });
  return errors[0] ? sayOfRefine(errors[0]) : choices.join(", ");
}

function standingOf({ ledger }: RefineRecord, task: string, pass: RefinePass): TaskMark {
  const calls = [...pass.calls.values()];
  const planned = outlineOf(refineCharts, pass.inputs).calls.length;
  const ended = calls.filter(({ outcome }) => outcome).length;
  const { usd, unpricedCalls, assumedUsd } = sumOf(calls.map(({ cost }) => cost));
  return {
    launch: pass.launch,
    status: pass.status,
    phase: pass.status ? resultOf(pass) : phaseOf(refineMethod, pass),
    progress: pass.status ? 1 : ended / Math.max(planned, calls.length + 1),
    usd,
    unpricedCalls,
    assumedUsd,
    errors: pass.errors,
    stale: pass.stale,
    workers: [...ledger.inFlight.values()].flatMap(({ lease }) => (lease.task === task ? [lease.worker] : [])),
    lessons: Mode.options.flatMap((mode) => {
      const entry = pass.modes[mode]?.ending?.lesson;
      return entry ? [{ mode, entry }] : [];
    }),
  };
}

function markSpend({ record, spend }: Timeline, seq: number): void {
  const [last, { total }] = [spend.at(-1), record.ledger];
  if (last?.calls !== total.calls || last.usd !== total.usd) spend.push({ ...total, seq });
}

function applyRunMessage(timeline: Timeline, message: LoggedMessage): void {
  let before = timeline.record.run;
  if (!applyMessage(timeline.record, message, REFINING)) return;
  for (const [index, event] of (message.events as RefineRunEvent[]).entries()) {
    const seq = message.seq * SEQ_PER_MESSAGE + index;
    timeline.seqs.push(seq);
    markSpend(timeline, seq);
    if (event.type === "entry.retired") timeline.retired.set(event.entry, seq);
    if (event.type === "entry.retired" || !event.type.startsWith("launch.")) continue;
    const after = step(before, event);
    timeline.run.push({ ...after.snapshot.context, before, event, after, seq });
    before = after;
  }
}

/** Throws `FormatError` if the message does not continue its chain. */
export function applyToTimeline(timeline: Timeline, message: LoggedMessage): void {
  if (message.task === null) {
    applyRunMessage(timeline, message);
    return;
  }
  const { record } = timeline;
  // The events go in singly, since any one of them can be looked at.
  if (!advanceHead(record, message)) return;
  const { task } = message;
  const line = timeline.tasks.get(task) ?? { seqs: [], marks: [] };
  timeline.tasks.set(task, line);
  for (const [event, { seq }] of taskEventsIn([message])) {
    applyTaskEvent(record, task, event, REFINING);
    const pass = record.tasks.get(task)?.pass;
    timeline.seqs.push(seq);
    line.seqs.push(seq);
    markSpend(timeline, seq);
    const changesNothingShown = event.type.startsWith("stage.") || event.type.startsWith("selection.");
    if (pass && !changesNothingShown) line.marks.push({ ...standingOf(record, task, pass), seq });
  }
}
