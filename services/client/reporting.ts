import { refusal, unknown } from "../base/refusal.ts";
import { buildReport, type Report } from "../outputs/report/report.ts";
import type { Gradebook } from "../projections/refine/gradebook.ts";
import { listRuns } from "../store/log.ts";
import { gradebookOf } from "./gradebook.ts";
import type { Session } from "./session.ts";

export async function report(session: Session, names: string[]): Promise<Report> {
  const { store, run: implied } = await session.findRun();
  // A run named with --run comes first, so that the others are compared with it.
  const leading = session.location.run !== undefined || names.length === 0 ? [implied] : [];
  const known = (await listRuns(store)).map(({ run }) => run);
  const gradebooks: Gradebook[] = [];
  for (const run of new Set([...leading, ...names.map((name) => name.normalize())])) {
    if (known.length > 0 && !known.includes(run)) throw refusal("report", unknown("run", run, known));
    gradebooks.push(await gradebookOf(session, run));
  }
  return buildReport(gradebooks);
}
