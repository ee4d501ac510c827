import { judgeChannel } from "../../events/grade/events.ts";
import { Chores } from "../base/chores.ts";
import { refusal } from "../base/refusal.ts";
import { following } from "../base/signals.ts";
import { checkAgent, gapsIn } from "../launch/grade/examination.ts";
import { grade } from "../launch/grade/grader.ts";
import { Inquiry } from "../launch/grade/inquiry.ts";
import { prepareJudging } from "../launch/grade/prepare.ts";
import { chargeJudging } from "../launch/grade/spend.ts";
import { capFor, setQuestions, startJudging } from "../launch/grade/start.ts";
import { checkPriced } from "../launch/refine/prepare.ts";
import { loadJudgeSettings } from "../launch/settings/judge-settings.ts";
import type { RunOptions } from "../launch/settings/settings.ts";
import { type Gradebook, gradebookFrom } from "../projections/refine/gradebook.ts";
import { BlobStore } from "../store/blob-store.ts";
import { GradeLog } from "../store/grade-log.ts";
import { GradeJournal } from "../store/journal/grade-journal.ts";
import { createWorkStreams, inbox } from "../store/work.ts";
import { work } from "../worker/worker.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

export type JudgeOptions = Pick<RunOptions, "tasks" | "bench" | "model" | "concurrency" | "budgetUsd" | "sandbox">;

export interface JudgeHooks {
  signal?: AbortSignal;
  /** First before any spend, then after each call. */
  onProgress?(progress: { calls: number; questions: number; usd: number }): void;
}

export interface JudgeSummary extends Gradebook {
  status: "done" | "paused" | "interrupted";
  reason: string | null;
  newCalls: number;
  newUsd: number;
}

export async function judge(session: Session, options: JudgeOptions, hooks: JudgeHooks): Promise<JudgeSummary> {
  const { location, agentOf, notice } = session;
  const run = await openRun(session);
  const { store, record, scope } = run;
  const settings = await loadJudgeSettings(location, options, session.cwd, scope.pins);
  const { concurrency, retry, leaseSeconds, budgetUsd } = settings;
  const grading = new BlobStore(store, record.name, { mends: true, grading: true });
  const log = new GradeLog(store, record.name);
  await Promise.all([grading.create(), log.create(), createWorkStreams(store)]);
  const prepared = await prepareJudging(location, settings, scope, grading, session.source);
  const asked = [...prepared.examinations.values()].flatMap(({ asked }) => asked ?? []);
  if (asked.length === 0) {
    const problem = [...prepared.examinations.values()][0]?.problem;
    throw refusal(
      `run "${record.name}"`,
      `no task can be graded (${problem}); give each a grading/rubric.yaml or check`,
    );
  }
  const agent = asked.every(({ isCheck }) => isCheck) ? checkAgent(prepared.agent) : prepared.agent;
  if (budgetUsd !== null) checkPriced({ judge: agent });
  const [lack] = concurrency > 0 ? await (await agentOf(agent.kind)).missing(agent, location.environment) : [];
  if (lack) throw refusal("judge", lack);

  const journal = new GradeJournal(log);
  const stopCalls = following(hooks.signal);
  const started = await startJudging(store, journal, prepared, notice, stopCalls.signal);
  const spent = () => journal.record.ledger.byLaunch.get(started?.judging ?? 0) ?? { calls: 0, usd: 0 };
  let reason: string | null = null;

  async function judgeGaps(judging: number): Promise<void> {
    const capUsd = await capFor(run, budgetUsd);
    await setQuestions(journal, prepared);
    const gaps = () => gapsIn(run, journal.record, prepared.examinations, prepared.prompt);
    let questions = 0;
    for (const _ of gaps()) questions++;
    const onVerdict = () => hooks.onProgress?.({ calls: spent().calls, usd: spent().usd, questions });
    onVerdict();
    const inquiry = new Inquiry(journal.record, { judging, retry, capUsd }, gaps());
    const queue = { run: judgeChannel(record.name), launch: judging, role: "judge", agent, leaseSeconds } as const;
    const leave = following();
    const chores = new Chores(() => [stopCalls, leave].map((controller) => controller.abort()));
    const worker = { concurrency, agentOf, notice, environment: location.environment, attachedTo: queue };
    chores.add(
      grade({ store, journal, inquiry, queue, onVerdict }, leave.signal).then((why) => {
        reason = why;
        leave.abort();
        stopCalls.abort();
      }),
    );
    chores.add(
      work(store, worker, { abort: stopCalls.signal })
        .then(() => inbox.drained(store, queue.run, leave.signal))
        .then(() => leave.abort()),
    );
    await chores.finished();
  }

  if (started)
    await judgeGaps(started.judging)
      .then(() => chargeJudging(run.journal, journal.record))
      .finally(started.leave);
  const status = hooks.signal?.aborted ? "interrupted" : reason ? "paused" : "done";
  return {
    ...gradebookFrom(record, scope, journal.record),
    status,
    reason,
    newCalls: spent().calls,
    newUsd: spent().usd,
  };
}
