import type { Digest } from "../../events/digest.ts";
import { FormatError, type Head, type LoggedMessage } from "../../events/message.ts";
import type { RunEvent, Seal } from "../../events/run-events.ts";
import { MACHINE_VERSION, step } from "../../machines/instance.ts";
import { newRun, type Run } from "../../machines/run.ts";
import { applyToLedger, chargeForJudging, emptyLedger, type Ledger } from "./ledger.ts";
import type { Shared } from "./sharing.ts";
import { applyToTask, newTaskRecord, type TaskRecord } from "./task-record.ts";

/** All that is known of a run, folded from its log. Folding changes it in place, since a log may be long. */
export interface RunRecord {
  name: string;
  run: Run;
  tasks: Map<string, TaskRecord>;
  ledger: Ledger;
  /** Retired library entries, each with the first launch that no longer reads it. */
  retired: Map<Digest, number>;
  /** The latest seal, and the head of the grade log as last charged. */
  sealed: { tasks?: Digest; grades?: Digest };
  /** By task, with null for the run's own subject. */
  heads: Map<string | null, Head>;
  shared: Shared;
}

export function newRunRecord(name: string): RunRecord {
  return {
    name,
    run: newRun(),
    tasks: new Map(),
    ledger: emptyLedger(),
    retired: new Map(),
    sealed: {},
    shared: new Map(),
    heads: new Map(),
  };
}

export function launchNumber({ run }: RunRecord): number {
  return run.snapshot.context.launch?.launch ?? 0;
}

function applyToRun(record: RunRecord, event: RunEvent): void {
  if (event.type === "launch.started" && event.machineVersion !== MACHINE_VERSION) {
    throw new FormatError(`it was made by machines of version ${event.machineVersion}; upgrade harness2`);
  }
  record.run = step(record.run, event);
  if ("seal" in event) record.sealed.tasks = event.seal;
  if (event.type === "judging.charged") {
    chargeForJudging(record.ledger, event.total);
    record.sealed.grades = event.head;
  }
  if (event.type === "entry.retired") record.retired.set(event.entry, launchNumber(record) + 1);
}

/** Returns false for a message that was applied before. Throws `FormatError` if its chain is broken. */
export function applyMessage(record: RunRecord, message: LoggedMessage): boolean {
  const head = record.heads.get(message.task);
  if (head && head.seq >= message.seq) return false;
  if (message.previous !== (head?.hash ?? null)) {
    throw new FormatError(`the hash chain of ${message.task ?? "the run"} is broken before message ${message.seq}`);
  }
  record.heads.set(message.task, { seq: message.seq, hash: message.hash });
  if (message.task === null) {
    for (const event of message.events) applyToRun(record, event);
    return true;
  }
  const task = record.tasks.get(message.task) ?? newTaskRecord(message.task);
  record.tasks.set(task.id, task);
  for (const event of message.events) {
    applyToTask(task, event, record.shared);
    applyToLedger(record.ledger, task, event);
  }
  return true;
}

export function sealOf({ heads }: RunRecord): Seal {
  const sealed = [...heads].flatMap(([task, { hash }]) => (task === null ? [] : [{ task, head: hash }]));
  return sealed.sort((a, b) => (a.task < b.task ? -1 : 1));
}
