import type { LaunchPins } from "../../events/launch.ts";
import type { LearnPins } from "../../events/learn/events.ts";
import { UserError } from "../base/user-error.ts";
import { storedLeakScreen } from "../coordinator/screening.ts";
import { type Plan, planOf } from "../decisions/plan.ts";
import { checkPriced } from "../launch/priced.ts";
import { withListedFacts } from "../launch/settings/listed-models.ts";
import { DEFAULT_CONCURRENCY, parseRunOptions, type RunOptions } from "../launch/settings/run-options.ts";
import { readSettingsFile } from "../launch/settings/settings-file.ts";
import type { EvalResult } from "../outputs/eval/eval-result.ts";
import type { LearnResult } from "../outputs/learn/learn-result.ts";
import { isCompared } from "../projections/compare/record.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { asRunSummary, type RunSummary } from "../projections/refine/summary.ts";
import { leadingLaunch } from "../projections/run-record.ts";
import { conducting } from "../store/beacon.ts";
import { loadRun, type StoredRun } from "../store/journal/stored-run.ts";
import { createWorkStreams } from "../store/work.ts";
import type { ResumeForecast } from "../viewer/controls.ts";
import { checkHands, launchAndDrive } from "./drive.ts";
import { checkEndNeeds } from "./end-needs.ts";
import { concludeEval } from "./evaluating.ts";
import { costsElsewhere } from "./forecasting.ts";
import { type LearnHooks, planResumedLearning, resumeLearning } from "./learning.ts";
import type { RunHooks } from "./onlookers.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

export type ResumeOptions = Pick<RunOptions, "concurrency" | "budgetUsd" | "detach">;

/** An eval or a learning also has its result here. */
export type Resumed = RunSummary & { evaluation?: EvalResult; learning?: LearnResult };

export type ResumeHooks = RunHooks & Pick<LearnHooks, "onStep" | "onJudging"> & { onLearnPlan?: LearnHooks["onPlan"] };

function planAgain({ store, record, scope, blobs }: StoredRun, pins: LaunchPins): Promise<Plan> {
  const readers = { blobs, leaks: storedLeakScreen(store, record.name, blobs) };
  return planOf(readers, record, { ...scope, pins, launch: scope.launch + 1 }, costsElsewhere(store, record.name));
}

/** No launch pins it, since it belongs to this machine. Settings that are broken must not keep a run from going on. */
async function settingsConcurrency({ location, warnOnce }: Session): Promise<number> {
  try {
    return (await readSettingsFile(location.configFile)).values.concurrency ?? DEFAULT_CONCURRENCY;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warnOnce(`The settings cannot be read, so ${DEFAULT_CONCURRENCY} calls are made at once: ${error.message}`);
    return DEFAULT_CONCURRENCY;
  }
}

/** What `resume` would do with no options. It spends and records nothing. */
export async function forecastResume(session: Session, name: string): Promise<ResumeForecast> {
  const run = await openRun(session, name);
  const { pins } = leadingLaunch(run.record) ?? run.launch;
  const concurrency = await settingsConcurrency(session);
  const { calls, usd, spentUsd, budgetUsd } = learnLaunchOf(run.record)
    ? await planResumedLearning(session, run, pins as LearnPins, concurrency)
    : await planAgain(run, pins);
  const isGradedAfter = !learnLaunchOf(run.record) && isCompared(run) && run.scope.pins.by === "grades";
  return { calls, usd, spentUsd, budgetUsd, concurrency, isGradedAfter };
}

/** Launches a run of any method again as it was last launched, so it needs none of the project's files. */
export async function resume(
  session: Session,
  options: ResumeOptions,
  hooks: ResumeHooks,
  named?: string,
): Promise<Resumed> {
  const { concurrency = await settingsConcurrency(session), budgetUsd, detach = false } = parseRunOptions(options);
  const { store, run: name } = await session.findRun(named);
  const run = await loadRun(store, name, { mends: true });
  const { record, scope } = run;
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
  if (hooks.onPlan) hooks.onPlan(await planAgain(run, pins));
  await createWorkStreams(store);
  const relaunch = () => launchAndDrive(session, run, { pins, fields: run.launch }, { concurrency, detach }, hooks);
  if (!isCompared(run)) return asRunSummary(await relaunch());
  return conducting(store, name, async () => {
    const summary = await relaunch();
    const grading = { concurrency, budgetUsd: pins.budgetUsd ?? undefined };
    const evaluation = await concludeEval(session, summary, grading, hooks);
    const { status, reason, reasonCode, spend } = evaluation;
    return { ...asRunSummary(summary), status, reason, reasonCode, spend, evaluation };
  });
}
