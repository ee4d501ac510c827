import { COMPARE, type DecidedBy } from "../../events/compare/terms.ts";
import { digestsOnly } from "../base/blobs/digests.ts";
import type { Plan } from "../decisions/plan.ts";
import { type EvalChoice, type EvalOptions, parseEvalOptions } from "../launch/compare/options.ts";
import {
  describeContender,
  type LastEval,
  type PreparedComparison,
  prepareComparison,
} from "../launch/compare/prepare.ts";
import { checkPriced } from "../launch/priced.ts";
import { loadJudgeSettings } from "../launch/settings/judge-settings.ts";
import { loadSettings, type Settings } from "../launch/settings/settings.ts";
import { checkSameMethod } from "../launch/start.ts";
import type { EvalResult } from "../outputs/eval/eval-result.ts";
import { evaluationOf } from "../outputs/eval/evaluation.ts";
import { uncompared } from "../outputs/eval/uncompared.ts";
import { readGrades } from "../outputs/report/grades.ts";
import { expectedResolution, type Resolution } from "../outputs/statistics/resolution.ts";
import { compareMethod } from "../projections/compare/method.ts";
import type { CompareScope } from "../projections/compare/record.ts";
import { launchNumber } from "../projections/run-record.ts";
import { newScope } from "../projections/scope.ts";
import { emptyTally, roundUsd } from "../projections/spend.ts";
import { DONE, type Summary, summarizeSpend } from "../projections/summary.ts";
import { conducting } from "../store/beacon.ts";
import { noteUntaken } from "./check-harness.ts";
import { checkHands } from "./drive.ts";
import { evaluation, openEval } from "./eval-reading.ts";
import { type JudgeHooks, type JudgeOptions, judge, judgeOptionsOf } from "./judging.ts";
import { type Launchable, planLaunch, type RunSoFar, readyLaunch } from "./launch-steps.ts";
import type { RunHooks } from "./onlookers.ts";
import type { Session } from "./session.ts";

export interface EvalPlan extends Plan {
  by: DecidedBy;
  /** The two harnesses are the same, so nothing would be called. */
  unchanged: boolean;
  /** What these tasks could show, if they are like those of the simulation. Null for one harness alone. */
  resolution: Resolution | null;
}

export interface EvalHooks extends Omit<RunHooks, "onPlan"> {
  /** Before any spend. */
  onPlan?(plan: EvalPlan): void;
  /** While the outputs are graded. */
  onJudging?: JudgeHooks["onProgress"];
}

interface Comparison {
  settings: Settings;
  choice: EvalChoice;
  prepared: PreparedComparison;
  launchable: Launchable<CompareScope>;
}

async function comparisonOf(session: Session, options: EvalOptions): Promise<Comparison> {
  const choice = parseEvalOptions(options);
  // `--harness` may be a commit here, which is the settings' harness as it then was.
  const settings = await loadSettings(session.location, { ...options, harness: undefined }, session.cwd);
  const prepared = await prepareComparison(session, settings, choice, session.source);
  noteUntaken(
    session,
    prepared.contenders.map(({ files }) => files),
    settings,
  );

  async function lastEval({ record }: RunSoFar): Promise<LastEval> {
    const isUnfinished =
      choice.fresh && launchNumber(record) > 0 && (await evaluation(session, prepared.run)).status !== "done";
    return { record, isUnfinished };
  }
  const launchable: Launchable<CompareScope> = {
    ...prepared,
    settings,
    async foresee(soFar) {
      const { record } = soFar;
      checkSameMethod(record, { method: COMPARE });
      const { pins, tasks } = await prepared.pin({ blobs: digestsOnly, grading: digestsOnly }, await lastEval(soFar));
      return newScope(compareMethod, launchNumber(record) + 1, pins, tasks);
    },
    propose: async (soFar, writers, _foreseen, stored) => prepared.pin(writers, await lastEval(soFar), stored),
  };
  return { settings, choice, prepared, launchable };
}

function evalPlanOf(plan: Plan, { choice, prepared }: Comparison): EvalPlan {
  const { by, contenders, stream, isUnchanged } = prepared;
  const resolution = contenders.length > 1 ? expectedResolution({ ...choice, by, tasks: stream.length }) : null;
  return { ...plan, by, unchanged: isUnchanged, resolution };
}

export async function planEval(session: Session, options: EvalOptions): Promise<EvalPlan> {
  const comparison = await comparisonOf(session, options);
  const { prepared, launchable, choice } = comparison;
  const outputs = prepared.by === "grades" && !prepared.isUnchanged ? prepared.contenders.length * choice.repeats : 0;
  const plan = await planLaunch(session, launchable, { ...options, harness: undefined }, () => outputs);
  const nothing = { min: 0, max: 0 };
  return evalPlanOf(
    prepared.isUnchanged ? { ...plan, tasks: [], calls: nothing, usd: nothing, basis: [], ceilingUsd: 0 } : plan,
    comparison,
  );
}

/** Nothing is launched, so the store need not even exist. */
function unchangedResult({ prepared: { run, by, contenders }, choice, settings }: Comparison): EvalResult {
  const spend = { ...emptyTally(), newUsd: 0, newCalls: 0, budgetUsd: settings.budgetUsd ?? null, byRole: {} };
  const terms = { ...choice, by, failOn: choice.failOn ?? null, described: contenders.map(describeContender) };
  return uncompared(terms, { run, ...DONE, spend });
}

/** The judge is needed only at the end, so it is looked at before the rollouts are paid for. */
export async function checkJudge(
  session: Session,
  options: JudgeOptions,
  settings: Settings,
  signal: AbortSignal | undefined,
): Promise<void> {
  const judging = await loadJudgeSettings(session.location, judgeOptionsOf(options), session.cwd, settings);
  if (judging.budgetUsd !== null) checkPriced({ judge: judging.judge });
  await checkHands(session, { judge: judging.judge }, settings, signal);
}

/** Grades what a finished launch delivered, where grades decide, and gives the result. */
export async function concludeEval(
  session: Session,
  rollouts: Summary,
  options: EvalOptions,
  hooks: EvalHooks,
): Promise<EvalResult> {
  const run = await openEval(session, rollouts.run);
  if (rollouts.status !== "done" || run.scope.pins.by !== "grades")
    return evaluationOf(run, await readGrades(run.store, rollouts.run), rollouts);
  const { status, reason, reasonCode, newUsd, newCalls } = await judge(
    session,
    judgeOptionsOf(options),
    { signal: hooks.signal, onProgress: hooks.onJudging },
    rollouts.run,
  );
  await run.journal.read();
  const whole = summarizeSpend(run.record, run.scope);
  const spend = { ...whole, newUsd: roundUsd(whole.newUsd + newUsd), newCalls: whole.newCalls + newCalls };
  return evaluationOf(run, await readGrades(run.store, rollouts.run), {
    ...rollouts,
    status,
    reason,
    reasonCode,
    spend,
  });
}

export async function evaluate(session: Session, options: EvalOptions, hooks: EvalHooks): Promise<EvalResult> {
  const comparison = await comparisonOf(session, options);
  if (comparison.prepared.isUnchanged) return unchangedResult(comparison);
  if (comparison.prepared.needsJudge) await checkJudge(session, options, comparison.settings, hooks.signal);
  const onPlan = (plan: Plan) => hooks.onPlan?.(evalPlanOf(plan, comparison));
  const rollOut = await readyLaunch(session, comparison.launchable, { ...hooks, onPlan });
  return conducting(await session.store(), comparison.prepared.run, async () =>
    concludeEval(session, await rollOut(), options, hooks),
  );
}
