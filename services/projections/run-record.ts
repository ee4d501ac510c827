import type { Digest } from "../../events/digest.ts";
import type { LaunchPins } from "../../events/launch.ts";
import { chainOf, type LogKind } from "../../events/logs.ts";
import { FormatError, type Head, type LoggedMessage } from "../../events/message.ts";
import { isEngineRunEvent, type Launch, type RunEvent, type Seal } from "../../events/run-events.ts";
import type { TaskEvent } from "../../events/task-events.ts";
import { step } from "../../machines/instance.ts";
import { newRun, type Run } from "../../machines/run.ts";
import type { Interned } from "./interning.ts";
import { applySlice, applyToLedger, chargeForJudging, emptyLedger, type Ledger } from "./ledger.ts";
import { addTo, emptyTally } from "./spend.ts";
import { applyToTask, type Folding, newTaskRecord, type PassRecord, type TaskRecord } from "./task-record.ts";

/** All that is known from one of a run's logs. Folding changes it in place, since a log may be long. */
export interface RunRecord<Pass extends PassRecord = PassRecord> {
  name: string;
  log: LogKind;
  run: Run;

  launches: Launch[];
  tasks: Map<string, TaskRecord<Pass>>;
  ledger: Ledger;
  /** The method's own events about the whole run, each with the launch that it came in or after. */
  methodEvents: { launch: number; event: RunEvent }[];
  /** The latest seal, and the head of the grade log as last charged. */
  sealed: { tasks?: Digest; grades?: Digest };
  /** By chain. */
  heads: Map<string | null, Head>;
  interned: Interned;
}

export function newRunRecord(name: string, log: LogKind = "main"): RunRecord {
  const empty = { launches: [], tasks: new Map(), methodEvents: [], sealed: {}, interned: new Map(), heads: new Map() };
  return { name, log, run: newRun(), ledger: emptyLedger(), ...empty };
}

export function latestLaunch({ run }: RunRecord): Launch | null {
  return run.snapshot.context.launch;
}

/** The latest launch of the run's own method. Any after it are its parts. */
export function leadingLaunch({ launches }: RunRecord): Launch | undefined {
  return launches.findLast(({ pins }) => !pins.partOf);
}

export function pinsOfLaunch({ launches }: RunRecord, number: number | undefined): LaunchPins | undefined {
  return launches.findLast(({ launch }) => launch === number)?.pins;
}

export function launchNumber(record: RunRecord): number {
  return latestLaunch(record)?.launch ?? 0;
}

/** Whether the latest launch has yet to end. */
export function isLive({ run }: RunRecord): boolean {
  return run.snapshot.hasTag("live");
}

/** The head of the chain that a task's messages are in, or with null the run's own. */
export function chainHead({ heads, log }: RunRecord, task: string | null): Head | undefined {
  return heads.get(chainOf(log, task));
}

function applyToRun(record: RunRecord, event: RunEvent): void {
  if (!isEngineRunEvent(event)) {
    record.methodEvents.push({ launch: launchNumber(record), event });
    return;
  }
  record.run = step(record.run, event);
  if (event.type === "launch.started") record.launches.push(event);
  if ("seal" in event) record.sealed.tasks = event.seal;
  if (event.type === "slice.asked" || event.type === "slice.answered") applySlice(record.ledger, event);
  if (event.type === "judging.charged") {
    chargeForJudging(record.ledger, event.total);
    record.sealed.grades = event.head;
  }
  if (event.type === "loss.accepted") {
    if (record.sealed.grades) chargeForJudging(record.ledger, emptyTally());
    record.sealed.grades = undefined;
    addTo(record.ledger.total, { ...emptyTally(), usd: event.usd });
  }
}

/** Returns false for a message that was applied before. Throws `FormatError` if its chain is broken. */
export function advanceHead(record: RunRecord, message: LoggedMessage): boolean {
  const chain = chainOf(record.log, message.task);
  const head = record.heads.get(chain);
  if (head && head.seq >= message.seq) return false;
  if (message.previous !== (head?.hash ?? null)) {
    throw new FormatError(`the hash chain of ${chain ?? "the run"} is broken before message ${message.seq}`);
  }
  record.heads.set(chain, { seq: message.seq, hash: message.hash });
  return true;
}

/** For a reader that looks at the record between the events of a message. Call `advanceHead` first. */
export function applyTaskEvent(record: RunRecord, id: string, event: TaskEvent, method: Folding, time = 0): void {
  const task = record.tasks.get(id) ?? newTaskRecord(id);
  record.tasks.set(id, task);
  applyToTask(task, event, method, record.interned, time);
  applyToLedger(record.ledger, task, event);
}

/** Returns and throws as `advanceHead` does. */
export function applyMessage(record: RunRecord, message: LoggedMessage, method: Folding): boolean {
  if (!advanceHead(record, message)) return false;
  if (message.task === null) for (const event of message.events) applyToRun(record, event);
  else for (const event of message.events) applyTaskEvent(record, message.task, event, method, message.time);
  return true;
}

export function sealOf({ heads }: RunRecord): Seal {
  const sealed = [...heads].flatMap(([task, { hash }]) => (task === null ? [] : [{ task, head: hash }]));
  return sealed.sort((a, b) => (a.task < b.task ? -1 : 1));
}
