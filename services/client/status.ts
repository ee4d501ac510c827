import { logFailure } from "../base/logger.ts";
import type { EvalResult } from "../outputs/eval/eval-result.ts";
import type { LearnResult } from "../outputs/learn/learn-result.ts";
import { isCompared } from "../projections/compare/record.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import type { RunSummary } from "../projections/refine/summary.ts";
import { type LaunchStanding, launchStanding } from "../projections/summary.ts";
import { readJudgingUnless } from "../store/journal/judging.ts";
import { type StoredRun, whyAbandoned } from "../store/journal/stored-run.ts";
import { openRun, summaryOf } from "./reading.ts";
import type { Session } from "./session.ts";
import { type Staffing, staffingOf } from "./staffing.ts";

/** An eval also has its result here, and is done only once it is graded. So has a learning, which is done once it has ended. */
export type Status = RunSummary & Staffing & { evaluation?: EvalResult; learning?: LearnResult };

/** How a judging that is not done stands. Damaged grades must not break `status`: `verify` and `report` tell of them. */
async function judgingOf({
  store,
  record: { name },
}: StoredRun): Promise<{ judging?: LaunchStanding; unserved: string[] }> {
  const grades = await readJudgingUnless(store, name, ["done"]).catch(
    logFailure("warn", "the grades cannot be read", { run: name }),
  );
  if (!grades) return { unserved: [] };
  const { record } = grades.state;
  const judging = launchStanding(record, await whyAbandoned(store, record));
  if (judging.status === "done") return { unserved: [] };
  const { unserved = [] } = judging.status === "running" ? await staffingOf(store, grades.state) : {};
  return { judging, unserved };
}

/** The statistics are loaded only for an eval. */
async function ofEval(session: Session, name: string): Promise<Partial<Status>> {
  const evaluation = await (await import("./eval-reading.ts"))
    .evaluation(session, name)
    .catch(logFailure("warn", "the result of the eval cannot be read", { run: name }));
  if (!evaluation) return {};
  const { status, reason, reasonCode } = evaluation;
  return { status, reason, reasonCode, evaluation };
}

async function ofLearning(
  opened: StoredRun,
  { run, status, reason, reasonCode }: RunSummary,
): Promise<Partial<Status>> {
  const learning = await (await import("./learn-reading.ts"))
    .learningIn(opened, { status, reason, reasonCode })
    .catch(logFailure("warn", "the result of the learning cannot be read", { run }));
  return learning ? { learning } : {};
}

export async function status(session: Session): Promise<Status> {
  const run = await openRun(session);
  const [summary, { workers, unserved }, { judging, unserved: ofJudging }] = await Promise.all([
    summaryOf(run),
    staffingOf(run.store, run.journal.state),
    judgingOf(run),
  ]);
  const waiting = [...(summary.status === "running" ? unserved : []), ...ofJudging];
  const own = learnLaunchOf(run.record)
    ? await ofLearning(run, summary)
    : isCompared(run) && (await ofEval(session, summary.run));
  return { ...summary, ...own, ...(judging && { judging }), workers, unserved: waiting };
}
