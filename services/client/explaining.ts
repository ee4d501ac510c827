import type { LoggedMessage } from "../../events/message.ts";
import type { Outcome } from "../../events/outcome.ts";
import { REFINE } from "../../events/refine/terms.ts";
import { TIE } from "../../events/roles/briefs.ts";
import type { PinnedTask } from "../../events/task.ts";
import { costIn } from "../base/money.ts";
import { refusal } from "../base/refusal.ts";
import { taskNamed } from "../base/task-named.ts";
import { methodOf } from "../decisions/methods.ts";
import { type ExplainedPass, type Explanation, explainArm } from "../outputs/explanation.ts";
import { standingPass } from "../projections/changes.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { costOfCall, historyOf, type PassHistory, problemOf } from "../projections/refine/history.ts";
import { isRefined, type RefinePass, selectionsOf } from "../projections/refine/record.ts";
import { sumOf } from "../projections/spend.ts";
import { summarizeTask } from "../projections/summary.ts";
import { readLaunches, type StoredRun, withLaunch } from "../store/journal/stored-run.ts";
import { openLog, tasksOfRun } from "./reading.ts";
import type { Session } from "./session.ts";

type Account = Omit<Explanation, "run" | "task">;

function outcomeText(outcome: Outcome): string {
  if (outcome.kind === "rollout") return outcome.delivered ? "delivered" : "delivered nothing";
  if (outcome.kind === "choice") return `${outcome.id === TIE ? "a tie" : `chose ${outcome.id}`}: ${outcome.why}`;
  return outcome.kind === "invalid-choice" ? outcome.problem : outcome.kind;
}

function explainPass({ generation, launch, reasons, calls }: PassHistory): ExplainedPass {
  const explained = calls.map((call) => {
    const { id, role, opened, reusedFrom, reason } = call;
    const outcome = call.outcome ? (problemOf(call.outcome) ?? outcomeText(call.outcome)) : null;
    return { id, role, seq: opened.seq, reusedFrom, reason, outcome, ...costIn(costOfCall(call)) };
  });
  return { generation, launch, reasons, calls: explained };
}

/** A race opens later passes over a training task, so its practice is looked for in its history. */
async function inLearning({ blobs }: StoredRun, { id }: PinnedTask, passes: PassHistory[]): Promise<Account> {
  const pass = passes.findLast(({ method }) => method === REFINE.name) ?? passes.at(-1);
  if (!pass) throw refusal(id, 'has not been taken up in this learning; "harness2 status" shows how far it is');
  const arms = await Promise.all(pass.selections.map(({ started }) => explainArm(blobs, pass, started.mode)));
  return {
    status: pass.status ?? "unfinished",
    errors: pass.errors,
    stale: pass.stale,
    cost: costIn(sumOf(pass.calls.map(costOfCall))),
    // A practice writes nothing to the results folder.
    arms: arms.flatMap((arm) => (arm ? { ...arm, delivered: [] } : [])),
    ...(pass.method !== REFINE.name && { pass: explainPass(pass) }),
  };
}

async function asItStands(run: StoredRun, task: PinnedTask, passes: PassHistory[]): Promise<Account> {
  const { record, scope, blobs } = run;
  const { status, errors, stale, cost } = summarizeTask(record, scope, task);
  const account = { status, errors, stale, cost, arms: [] };
  const standing = standingPass(record, scope, task);
  const pass = passes.find(({ generation }) => generation === standing?.generation);
  if (!pass) return account;
  if (!isRefined(run)) return { ...account, pass: explainPass(pass) };
  // A mode that later launches did not ask for still stands from its own pass.
  const arms = selectionsOf(standing as RefinePass).flatMap(({ mode, generation }) =>
    passes.filter((each) => each.generation === generation).map((own) => explainArm(blobs, own, mode)),
  );
  return { ...account, arms: (await Promise.all(arms)).filter((arm) => arm !== undefined) };
}

/** It reads two subjects, however long the log. */
export async function explain(session: Session, typed: string): Promise<Explanation> {
  const { store, log } = await openLog(session);
  const run = await withLaunch(store, await readLaunches(store, log.run));
  const tasks = new Map((await tasksOfRun(run)).map((task) => [task.id, task]));
  const task = tasks.get(taskNamed("task", typed, [...tasks.keys()])) as PinnedTask;
  const messages: LoggedMessage[] = [];
  await run.journal.on("message", (message) => messages.push(message)).readSubject(task.id);
  const account = await (learnLaunchOf(run.record) ? inLearning : asItStands)(run, task, historyOf(messages, methodOf));
  return { run: log.run, task: task.id, ...account };
}
