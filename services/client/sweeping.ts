// A sweep is runs, one after another, each followed by its judging. It keeps no state of its own.

import type { SweepOptions } from "../launch/sweep/grid.ts";
import type { Report } from "../outputs/report/report.ts";
import { roundUsd } from "../projections/spend.ts";
import { DONE, type LaunchStanding } from "../projections/summary.ts";
import { type JudgeHooks, judge, judgeOptionsOf } from "./judging.ts";
import { type Launchable, launch } from "./launch-steps.ts";
import type { RunHooks } from "./onlookers.ts";
import { reportOn } from "./reporting.ts";
import type { Session } from "./session.ts";
import { spentByOthers, spentBySweep, storedRunsOf } from "./sweep-budget.ts";
import { type PreparedSweep, planOfSweep, prepareSweep, type SweepPlan, type SweptRun } from "./sweep-plan.ts";

export interface SweepHooks extends Omit<RunHooks, "onPlan"> {
  /** Once, before any spend. */
  onPlan?(plan: SweepPlan): void;
  /** Before each run. The first has the number 1. */
  onRun?(run: SweptRun & { number: number; of: number }): void;
  onJudging?: JudgeHooks["onProgress"];
}

export interface SweptResult extends SweptRun {
  /** That of its judging, once it is done itself. `pending` if this launch of the sweep did not reach it. */
  status: LaunchStanding["status"] | "pending";
  /** The ids of its tasks that did not end ok. */
  notOk: string[];
}

/** Its status and reason are those of the run that stopped it, if one did. */
export interface SweepResult extends LaunchStanding {
  sweep: string;
  runs: SweptResult[];
  /** `usd` is of every run of this name, with their judging. */
  spend: { usd: number; newUsd: number; newCalls: number; budgetUsd: number | null };
  /** On those of its runs that have begun. */
  report: Report;
}

function sharingBudget(launchable: Launchable, sweep: string, onLeft: (usd: number) => void): Launchable {
  return {
    ...launchable,
    async propose(soFar, ...rest) {
      const proposal = await launchable.propose(soFar, ...rest);
      if (proposal.pins.budgetUsd === null) return proposal;
      const spentElsewhereUsd = await spentByOthers(soFar.store, sweep, launchable.run);
      onLeft(Math.max(roundUsd(proposal.pins.budgetUsd - spentElsewhereUsd), 0));
      return { ...proposal, pins: { ...proposal.pins, spentElsewhereUsd } };
    },
  };
}

async function runAndJudge(
  session: Session,
  sweep: string,
  { options, launchable }: PreparedSweep["runs"][number],
  { signal, onProgress, onEvent, onJudging }: SweepHooks,
) {
  // Progress has the run's own spend, so it is shown against what the other runs have left.
  let budgetUsd: number | null = null;
  const shared = sharingBudget(launchable, sweep, (usd) => {
    budgetUsd = usd;
  });
  const ran = await launch(session, shared, {
    signal,
    onEvent,
    onProgress: onProgress && ((progress) => onProgress({ ...progress, spend: { ...progress.spend, budgetUsd } })),
  });
  const judged =
    ran.status === "done"
      ? await judge(session, judgeOptionsOf(options), { signal, onProgress: onJudging }, ran.run)
      : undefined;
  const { status, reason, reasonCode } = judged ?? ran;
  return {
    standing: { status, reason, reasonCode },
    notOk: ran.tasks.filter((task) => task.status !== "ok").map(({ id }) => id),
    newUsd: ran.spend.newUsd + (judged?.newUsd ?? 0),
    newCalls: ran.spend.newCalls + (judged?.newCalls ?? 0),
  };
}

export async function sweep(session: Session, options: SweepOptions, hooks: SweepHooks): Promise<SweepResult> {
  const prepared = await prepareSweep(session, options);
  const plan = await planOfSweep(session, prepared, true, hooks.signal);
  hooks.onPlan?.(plan);
  const { sweep, budgetUsd, confidence } = prepared;
  const runs: SweptResult[] = [];
  let [standing, newUsd, newCalls] = [DONE, 0, 0];
  for (const [index, each] of prepared.runs.entries()) {
    if (standing.status === "done" && hooks.signal?.aborted) standing = { ...DONE, status: "interrupted" };
    if (standing.status !== "done") {
      runs.push({ ...each.swept, status: "pending", notOk: [] });
      continue;
    }
    hooks.onRun?.({ ...each.swept, number: index + 1, of: prepared.runs.length });
    const ended = await runAndJudge(session, sweep, each, hooks);
    standing = ended.standing;
    newUsd += ended.newUsd;
    newCalls += ended.newCalls;
    runs.push({ ...each.swept, status: standing.status, notOk: ended.notOk });
  }
  const store = await session.store();
  const stored = await storedRunsOf(store, sweep);
  const begun = runs.map(({ run }) => run).filter((run) => stored.includes(run));
  return {
    sweep,
    ...standing,
    runs,
    spend: { usd: await spentBySweep(store, sweep), newUsd: roundUsd(newUsd), newCalls, budgetUsd },
    report: await reportOn(session, begun, confidence, options.verdicts ?? false),
  };
}
