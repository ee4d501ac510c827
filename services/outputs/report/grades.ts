import { type Grades, gradesIn } from "../../projections/grade/grades.ts";
import type { Store } from "../../store/connection.ts";
import { readJournal } from "../../store/journal/stored-run.ts";

export async function readGrades(store: Store, run: string): Promise<Grades> {
  return gradesIn((await readJournal(store, run, "grades")).state.record);
}
