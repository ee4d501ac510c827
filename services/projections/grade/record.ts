import { type Digest, digestOf } from "../../../events/digest.ts";
import type { GradeEvent, GradeMessage, Question } from "../../../events/grade/events.ts";
import { FormatError, type Head } from "../../../events/message.ts";
import { applyToLedger, emptyLedger, type Ledger } from "../ledger.ts";
import { newTaskRecord } from "../task-record.ts";

/** All that is known of a run's grading, folded from its grade log. */
export interface GradeRecord {
  head: Head | undefined;
  judging: Extract<GradeEvent, { type: "judging.started" }> | undefined;
  /** By task. */
  questions: Map<string, Extract<GradeEvent, { type: "questions.set" }>>;
  /** By `verdictId`: a score, or why the last attempt gave none. */
  verdicts: Map<string, number | { problem: string }>;
  ledger: Ledger;
}

export function newGradeRecord(): GradeRecord {
  return { head: undefined, judging: undefined, questions: new Map(), verdicts: new Map(), ledger: emptyLedger() };
}

/** A verdict belongs to the exact output that was judged, whichever arm or pass delivered it. */
export function verdictId(task: string, output: Digest, question: Question): string {
  return digestOf([task, output, question.id]);
}

export function applyGrades(record: GradeRecord, message: GradeMessage, head: Head): void {
  if (message.previous !== (record.head?.hash ?? null)) {
    throw new FormatError(`the hash chain of the grades is broken before message ${head.seq}`);
  }
  record.head = head;
  const task = message.task ?? "";
  for (const event of message.events) {
    if (event.type === "judging.started") record.judging = event;
    else if (event.type === "questions.set") record.questions.set(task, event);
    else applyToLedger(record.ledger, newTaskRecord(task), event);
    if (event.type !== "call.reported") continue;
    const { outcome } = event;
    if (outcome.kind === "verdict") record.verdicts.set(event.call, outcome.score);
    else if (outcome.kind === "failed" && typeof record.verdicts.get(event.call) !== "number")
      record.verdicts.set(event.call, { problem: outcome.message });
  }
}
