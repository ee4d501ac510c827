import type { LoggedMessage } from "../../events/message.ts";
import { REFINE } from "../../events/refine/terms.ts";
import { costIn } from "../base/money.ts";
import { refusal } from "../base/refusal.ts";
import { taskNamed } from "../base/task-named.ts";
import { methodOf } from "../decisions/methods.ts";
import { type Explanation, explainArm } from "../outputs/explanation.ts";
import { standingPass } from "../projections/changes.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { costOfCall, historyOf } from "../projections/refine/history.ts";
import { refined, selectionsOf } from "../projections/refine/record.ts";
import { sumOf } from "../projections/spend.ts";
import { summarizeTask } from "../projections/summary.ts";
import { loadTask, readLaunches, type StoredRun, withLaunch } from "../store/journal/stored-run.ts";
import { openLog, tasksOfRun } from "./reading.ts";
import type { Session } from "./session.ts";

/** A learning's later steps open other passes over a training task, so its practice is looked for in its history. */
async function explainPractice(run: StoredRun, typed: string): Promise<Explanation> {
  const ids = (await tasksOfRun(run)).map(({ id }) => id);
  const task = taskNamed("task", typed, ids);
  const messages: LoggedMessage[] = [];
  await run.journal.on("message", (message) => messages.push(message)).readSubject(task);
  const pass = historyOf(messages, methodOf).findLast(({ method }) => method === REFINE.name);
  if (!pass)
    throw refusal(task, 'has not been practised in this learning; name a training task, or see it in "harness2 ui"');
  const arms = await Promise.all(pass.selections.map(({ started }) => explainArm(run.blobs, pass, started.mode)));
  return {
    run: run.record.name,
    task,
    status: pass.status ?? "unfinished",
    errors: pass.errors,
    stale: pass.stale,
    cost: costIn(sumOf(pass.calls.map(costOfCall))),
    // A practice writes nothing to the results folder.
    arms: arms.flatMap((arm) => (arm ? { ...arm, delivered: [] } : [])),
  };
}

export async function explain(session: Session, typed: string): Promise<Explanation> {
  const { store, log } = await openLog(session);
  const launched = await withLaunch(store, await readLaunches(store, log.run));
  if (learnLaunchOf(launched.record)) return explainPractice(launched, typed);
  // Another method has other tasks, and is to be named before any of those is missed.
  refined(launched);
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
