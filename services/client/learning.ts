import type { LearnPins } from "../../events/learn/events.ts";
import { SharedLessons } from "../../events/refine/library.ts";
import { Rubric } from "../../events/rubric.ts";
import { getValue } from "../base/blobs/blobs.ts";
import { digestsOnly } from "../base/blobs/digests.ts";
import { refusal } from "../base/refusal.ts";
import { type Crew, conduct, goingOn, type StepNews } from "../launch/learn/conduct.ts";
import { type LearnOptions, parseLearnOptions } from "../launch/learn/options.ts";
import type { Course } from "../launch/learn/parts.ts";
import { prepareLearning } from "../launch/learn/prepare.ts";
import { copyLessons } from "../launch/refine/shared-lessons.ts";
import { loadJudgeSettings } from "../launch/settings/judge-settings.ts";
import { loadSettings } from "../launch/settings/settings.ts";
import type { LearnResult } from "../outputs/learn/learn-result.ts";
import { splitOf } from "../outputs/learn/learning.ts";
import { readGrades } from "../outputs/report/grades.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { latestLaunch } from "../projections/run-record.ts";
import { roundUsd } from "../projections/spend.ts";
import { conducting } from "../store/beacon.ts";
import { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";
import type { Journal } from "../store/journal/journal.ts";
import { checkNothingLost } from "../store/journal/losses.ts";
import { readJournal, type StoredRun, withLaunch } from "../store/journal/stored-run.ts";
import type { TaskRef } from "../tasks/task-source.ts";
import { checkHands, type Hands, launchAndDrive } from "./drive.ts";
import { checkEndNeeds } from "./end-needs.ts";
import { checkJudge, type EvalHooks } from "./evaluating.ts";
import { type JudgeOptions, judgeLaunch, judgeOptionsOf } from "./judging.ts";
import { openWriters, runSoFar } from "./launch-steps.ts";
import { copyPractice, learningSoFar } from "./learn-history.ts";
import { type Forecaster, type LearnPlan, learnPlanOf } from "./learn-plan.ts";
import { learning } from "./learn-reading.ts";
import type { Session } from "./session.ts";

export interface LearnHooks extends Omit<EvalHooks, "onPlan"> {
  /** Before any spend. */
  onPlan?(plan: LearnPlan): void;
  /** As each step begins, and each candidate's turn in a race. */
  onStep?(news: StepNews): void;
}

function checkStaying({ detach }: Hands): void {
  if (detach)
    throw refusal(
      "--detach",
      "learn launches its own steps, so it must stay; with --concurrency 0 workers make all the calls",
    );
}

async function preparedFrom(session: Session, options: LearnOptions) {
  const choice = parseLearnOptions(options);
  const settings = await loadSettings(session.location, options, session.cwd);
  checkStaying(settings);
  return { choice, settings, prepared: await prepareLearning(session, settings, choice, session.source) };
}

function judgeOf({ location, cwd }: Session, options: JudgeOptions, pins: LearnPins): Forecaster["judge"] {
  return async () => (await loadJudgeSettings(location, judgeOptionsOf(options), cwd, pins)).judge;
}

/** The learning by its digests alone, which refuses a bad split before anything is stored. */
async function foresee(
  session: Session,
  options: LearnOptions,
  { choice, settings, prepared }: Awaited<ReturnType<typeof preparedFrom>>,
) {
  const soFar = await runSoFar(session, prepared.run);
  const history = await learningSoFar(session, soFar, settings, choice.from);
  const course = await prepared.pin({ blobs: digestsOnly, grading: digestsOnly }, history);
  const rubricOf = async (task: TaskRef) => prepared.source.rubric?.(task);
  return {
    history,
    plan: await learnPlanOf({ ...soFar, rubricOf, judge: judgeOf(session, options, course.pins) }, course),
  };
}

export async function planLearn(session: Session, options: LearnOptions): Promise<LearnPlan> {
  return (await foresee(session, options, await preparedFrom(session, options))).plan;
}

type OpenLog = { store: Store; journal: Journal; blobs: BlobStore };

function forecasterOf(
  session: Session,
  { store, journal, blobs }: OpenLog,
  options: JudgeOptions,
  pins: LearnPins,
): Forecaster {
  const { record } = journal.state;
  const grading = new BlobStore(store, record.name, { grading: true });
  return {
    store,
    record,
    blobs,
    judge: judgeOf(session, options, pins),
    rubricOf: async ({ rubric }) => (rubric ? getValue(grading, Rubric, rubric) : undefined),
  };
}

function crewOf(session: Session, log: OpenLog, options: JudgeOptions, hands: Hands, hooks: LearnHooks): Crew {
  const { store, journal, blobs } = log;
  const { record } = journal.state;
  const { signal, onEvent, onProgress, onJudging, onStep } = hooks;
  return {
    record,
    blobs,
    async launch(proposal, news) {
      // Most of learn's own launches only note an outcome, and are no news.
      let isTold = false;
      const tell = () => {
        if (!isTold) onStep?.(news);
        isTold = true;
      };
      if (proposal.pins.partOf) tell();
      await journal.read();
      return launchAndDrive(session, log, proposal, hands, {
        signal,
        onEvent(event) {
          if (event.type === "call.requested") tell();
          onEvent?.(event);
        },
        onProgress: (progress) => isTold && onProgress?.({ ...progress, step: news.step }),
      });
    },
    async judge() {
      const standing = await judgeLaunch(session, await withLaunch(store, journal), judgeOptionsOf(options), {
        signal,
        onProgress: onJudging,
      });
      await journal.read();
      return standing;
    },
    grades: () => readGrades(store, record.name),
    heldBackUsd: async (course) =>
      (await learnPlanOf(forecasterOf(session, log, options, course.pins), course)).heldBackUsd,
  };
}

async function carryOut(
  session: Session,
  log: OpenLog,
  course: Course,
  options: JudgeOptions,
  hands: Hands,
  hooks: LearnHooks,
): Promise<LearnResult> {
  const { name, ledger } = log.journal.state.record;
  const before = { ...ledger.total };
  const crew = crewOf(session, log, { ...options, budgetUsd: course.pins.budgetUsd ?? undefined }, hands, hooks);
  const standing = await conducting(log.store, name, () => conduct(crew, course));
  const result = await learning(session, name, standing);
  const { spend } = result;
  return {
    ...result,
    spend: { ...spend, newUsd: roundUsd(spend.usd - before.usd), newCalls: spend.calls - before.calls },
  };
}

export async function learn(session: Session, options: LearnOptions, hooks: LearnHooks): Promise<LearnResult> {
  const asked = await preparedFrom(session, options);
  const { settings, prepared } = asked;
  const { run, source, stream } = prepared;
  const { history, plan } = await foresee(session, options, asked);
  await checkHands(session, prepared.agents, settings, hooks.signal);
  if (prepared.needsJudge) await checkJudge(session, options, settings, hooks.signal);
  const store = await session.store();
  const journal = await readJournal(store, run);
  await checkNothingLost(session.placeOf(store, run), journal);
  await checkEndNeeds(session, run, stream, settings);
  hooks.onPlan?.(plan);
  const writers = await openWriters(store, run);
  const { blobs } = writers;
  const course = await prepared.pin(writers, history);
  await copyLessons(store, course.shared, blobs);
  if (history.borrowed) await copyPractice(store, history.borrowed, blobs);
  const repository = await source.repository?.store(blobs, stream, latestLaunch(journal.state.record)?.pins.repository);
  return carryOut(
    session,
    { store, journal, blobs },
    { ...course, pins: { ...course.pins, repository } },
    options,
    settings,
    hooks,
  );
}

/** Goes on from the log alone. `pins` are those of the run's latest own launch, with the budget that is to hold. */
export async function resumeLearning(
  session: Session,
  { store, journal, record }: StoredRun,
  pins: LearnPins,
  hands: Hands,
  hooks: LearnHooks,
): Promise<LearnResult> {
  checkStaying(hands);
  const log = { store, journal, blobs: new BlobStore(store, record.name, { mends: true }) };
  const course = await courseFrom({ record, blobs: log.blobs }, pins);
  const options = { concurrency: hands.concurrency };
  hooks.onPlan?.(await learnPlanOf(forecasterOf(session, log, options, course.pins), course));
  return carryOut(session, log, course, options, hands, hooks);
}

async function courseFrom({ record, blobs }: Pick<StoredRun, "record" | "blobs">, pins: LearnPins) {
  const shared = learnLaunchOf(record)?.shared;
  return {
    pins: goingOn(pins),
    ...(await splitOf(blobs, pins)),
    shared: shared ? await getValue(blobs, SharedLessons, shared) : [],
  };
}

export async function planResumedLearning(session: Session, run: StoredRun, pins: LearnPins, concurrency: number) {
  const course = await courseFrom(run, pins);
  const log = { ...run, blobs: new BlobStore(run.store, run.record.name) };
  return learnPlanOf(forecasterOf(session, log, { concurrency }, course.pins), course);
}
