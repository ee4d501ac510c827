import type { LearnPins } from "../../events/learn/events.ts";
import { storedLeakScreen } from "../coordinator/screening.ts";
import { planOf } from "../decisions/plan.ts";
import { checkPriced } from "../launch/priced.ts";
import { withListedFacts } from "../launch/settings/listed-models.ts";
import { parseRunOptions, type RunOptions } from "../launch/settings/run-options.ts";
import { DEFAULT_CONCURRENCY } from "../launch/settings/settings.ts";
import type { EvalResult } from "../outputs/eval/eval-result.ts";
import type { LearnResult } from "../outputs/learn/learn-result.ts";
import { isCompared } from "../projections/compare/record.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { asRunSummary, type RunSummary } from "../projections/refine/summary.ts";
import { leadingLaunch } from "../projections/run-record.ts";
import { loadRun } from "../store/journal/stored-run.ts";
import { createWorkStreams } from "../store/work.ts";
import { checkHands, launchAndDrive } from "./drive.ts";
import { checkEndNeeds } from "./end-needs.ts";
import { concludeEval } from "./evaluating.ts";
import { costsElsewhere } from "./forecasting.ts";
import { type LearnHooks, resumeLearning } from "./learning.ts";
import type { RunHooks } from "./onlookers.ts";
import type { Session } from "./session.ts";

export type ResumeOptions = Pick<RunOptions, "concurrency" | "budgetUsd" | "detach">;

/** An eval or a learning also has its result here. */
export type Resumed = RunSummary & { evaluation?: EvalResult; learning?: LearnResult };

export type ResumeHooks = RunHooks & Pick<LearnHooks, "onStep" | "onJudging"> & { onLearnPlan?: LearnHooks["onPlan"] };

/** Launches a run of any method again as it was last launched, so it needs none of the project's files. */
export async function resume(session: Session, options: ResumeOptions, hooks: ResumeHooks): Promise<Resumed> {
  const { concurrency = DEFAULT_CONCURRENCY, budgetUsd, detach = false } = parseRunOptions(options);
  const { store, run: name } = await session.findRun();
  const run = await loadRun(store, name, { mends: true });
  const { record, scope, blobs } = run;
  const last = (leadingLaunch(record) ?? run.launch).pins;
  const pins = { ...last, agents: { ...last.agents }, budgetUsd: budgetUsd ?? last.budgetUsd };
  if (budgetUsd !== undefined) {
    // The last launch may have pinned no price.
    for (const [name, agent] of Object.entries(pins.agents))
      if (!agent.price) pins.agents[name] = await withListedFacts(agent);
    checkPriced(pins.agents);
  }
  await checkHands(session, pins.agents, { concurrency, detach }, hooks.signal);
  await checkEndNeeds(session, name, scope.tasks, { concurrency, detach });
  if (learnLaunchOf(record)) {
    await createWorkStreams(store);
    const learning = await resumeLearning(
      session,
      run,
      pins as LearnPins,
      { concurrency, detach },
      { ...hooks, onPlan: hooks.onLearnPlan },
    );
    const { status, reason, reasonCode, spend } = learning;
    return { run: name, status, reason, reasonCode, spend, tasks: [], learning };
  }
  if (hooks.onPlan) {
    const readers = { blobs, leaks: storedLeakScreen(store, name, blobs) };
    hooks.onPlan(
      await planOf(readers, record, { ...scope, pins, launch: scope.launch + 1 }, costsElsewhere(store, name)),
    );
  }
  await createWorkStreams(store);
  const summary = await launchAndDrive(session, run, { pins, fields: run.launch }, { concurrency, detach }, hooks);
  if (!isCompared(run)) return asRunSummary(summary);
  const evaluation = await concludeEval(session, summary, { concurrency, budgetUsd }, hooks);
  const { status, reason, reasonCode, spend } = evaluation;
  return { ...asRunSummary(summary), status, reason, reasonCode, spend, evaluation };
}
