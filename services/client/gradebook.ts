import { type Gradebook, gradebookFrom } from "../projections/refine/gradebook.ts";
import { GradeLog } from "../store/grade-log.ts";
import { GradeJournal } from "../store/journal/grade-journal.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

export async function gradebookOf(session: Session, run?: string): Promise<Gradebook> {
  const { store, record, scope } = await openRun(session, run);
  const grades = await new GradeJournal(new GradeLog(store, record.name)).read();
  return gradebookFrom(record, scope, grades.record);
}
