import { methodOf } from "../decisions/methods.ts";
import { type Explanation, explainArm } from "../outputs/explanation.ts";
import { standingPass } from "../projections/changes.ts";
import { historyOf } from "../projections/refine/history.ts";
import { refined, selectionsOf } from "../projections/refine/record.ts";
import { summarizeTask } from "../projections/summary.ts";
import { loadTask, readLaunches, withLaunch } from "../store/journal/stored-run.ts";
import { openLog } from "./reading.ts";
import type { Session } from "./session.ts";

export async function explain(session: Session, typed: string): Promise<Explanation> {
  const { store, log } = await openLog(session);
  // Another method has other tasks, and is to be named before any of those is missed.
  refined(await withLaunch(store, await readLaunches(store, log.run)));
  const { run, task, messages } = await loadTask(store, log.run, typed);
  const { record, scope, blobs } = refined(run);
  const passes = historyOf(messages, methodOf);
  const standing = standingPass(record, scope, task);
  // A mode that later launches did not ask for still stands from its own pass.
  const arms = (standing ? selectionsOf(standing) : []).flatMap(({ mode, generation }) =>
    passes.filter((pass) => pass.generation === generation).map((pass) => explainArm(blobs, pass, mode)),
  );
  const { status, errors, stale, cost } = summarizeTask(record, scope, task);
  return {
    run: log.run,
    task: task.id,
    status,
    errors,
    stale,
    cost,
    arms: (await Promise.all(arms)).filter((arm) => arm !== undefined),
  };
}
