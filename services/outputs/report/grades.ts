import { methodOf } from "../../decisions/methods.ts";
import { type Grades, gradesIn } from "../../projections/grade/grades.ts";
import { applyMessage, newRunRecord, type RunRecord } from "../../projections/run-record.ts";
import type { Store } from "../../store/connection.ts";
import { readJournal } from "../../store/journal/stored-run.ts";
import type { Log } from "../../store/log.ts";

export async function readGrades(store: Store, run: string): Promise<Grades> {
  return gradesIn((await readJournal(store, run, "grades")).state.record);
}

/** The grades as far as the main log has been charged for them, so that any moment of that log has its own. */
export async function readChargedGrades(main: Log, { sealed }: RunRecord): Promise<Grades> {
  const record = newRunRecord(main.run, "grades");
  for await (const message of sealed.grades ? main.grades().read() : []) {
    applyMessage(record, message, methodOf(message.method));
    if (message.hash === sealed.grades) break;
  }
  return gradesIn(record);
}
