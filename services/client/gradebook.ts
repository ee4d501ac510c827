import { readGrades } from "../outputs/report/grades.ts";
import { type Gradebook, gradebookFrom } from "../projections/refine/gradebook.ts";
import { refined } from "../projections/refine/record.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

export async function gradebookOf(session: Session, run?: string): Promise<Gradebook> {
  const { store, record, scope } = refined(await openRun(session, run));
  return gradebookFrom(record, scope, await readGrades(store, record.name));
}
