import { z } from "zod";
import { sayOfGrade } from "../../events/grade/reasons.ts";
import type { Reason } from "../../events/reason.ts";
import { because } from "../../events/reasons.ts";
import type { Blobs } from "../base/blobs/blobs.ts";
import { toggle } from "../base/parsing/fields.ts";
import { refusal } from "../base/refusal.ts";
import { rest } from "../base/signals.ts";
import { taskNamed } from "../base/task-named.ts";
import { assignmentsOf, type Outputs, regradeFor } from "../launch/grade/assignments.ts";
import type { Examination } from "../launch/grade/examination.ts";
import { keepFormat1Checks } from "../launch/grade/format-1-checks.ts";
import { type PreparedJudging, prepareJudging } from "../launch/grade/prepare.ts";
import { type GradeProposal, proposeGrading, setQuestions } from "../launch/grade/proposal.ts";
import { checkPriced } from "../launch/priced.ts";
import { type JudgeSettings, loadJudgeSettings } from "../launch/settings/judge-settings.ts";
import { parseFlags, parseRunOptions, type RunOptions } from "../launch/settings/run-options.ts";
import { BusyError, prepareLog, startLaunch } from "../launch/start.ts";
import { checkGradable, outputsToGrade } from "../projections/deliveries.ts";
import { type Gradebook, gradebookFrom } from "../projections/grade/gradebook.ts";
import { gradesIn } from "../projections/grade/grades.ts";
import { spentAtMost } from "../projections/ledger.ts";
import { emptyTally, roundUsd } from "../projections/spend.ts";
import { BlobStore } from "../store/blob-store.ts";
import { Journal } from "../store/journal/journal.ts";
import { makeWayForBudget } from "../store/journal/judging.ts";
import { checkNothingLost } from "../store/journal/losses.ts";
import { isBeingDriven, type StoredRun } from "../store/journal/stored-run.ts";
import { Log } from "../store/log.ts";
import { checkHands, drive } from "./drive.ts";
import { openGraded } from "./graded-run.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

const RECHECK_MS = 500;

export type JudgeOptions = Pick<
  RunOptions,
  "tasks" | "bench" | "subset" | "model" | "concurrency" | "budgetUsd" | "sandbox" | "detach" | "onlyTasks"
> & {
  /** Asks again although there are verdicts. A regrade that was stopped goes on. */
  regrade?: boolean;
};

/** The flags of a launch that also hold for the judging that follows it. Its `--model` names the solver's. */
export function judgeOptionsOf({ tasks, bench, subset, concurrency, budgetUsd, sandbox }: JudgeOptions): JudgeOptions {
  return { tasks, bench, ...(subset && { subset }), concurrency, budgetUsd, sandbox };
}

const OwnOptions = z.object({ regrade: toggle.optional() });

export interface JudgeHooks {
  signal?: AbortSignal;
  /** First before any spend, then after each call. */
  onProgress?(progress: { calls: number; questions: number; usd: number }): void;
}

export interface JudgeSummary extends Gradebook {
  /** `running` only with `detach`. */
  status: "done" | "paused" | "cancelled" | "interrupted" | "running";
  reason: string | null;
  reasonCode: Reason | null;
  newCalls: number;
  newUsd: number;
}

interface ChosenWork {
  settings: JudgeSettings;
  outputs: Outputs;
  regrades: boolean;
}

/** Only the flag narrows a judging: the run has the tasks that the settings file chose. */
export async function chooseWork(
  { location, cwd }: Session,
  run: StoredRun,
  options: JudgeOptions,
): Promise<ChosenWork> {
  checkGradable(run);
  const { record, scope } = run;
  const settings = await loadJudgeSettings(location, options, cwd, scope.pins);
  const ids = scope.tasks.map(({ id }) => id);
  const chosen = new Set(
    parseRunOptions(options).onlyTasks?.map((name) => taskNamed("--only-tasks", name, ids)) ?? ids,
  );
  const outputs = new Map([...outputsToGrade(record, scope)].filter(([{ id }]) => chosen.has(id)));
  return { settings, outputs, regrades: parseFlags(OwnOptions, options).regrade ?? false };
}

export function checkAnyGradable(run: string, all: Examination[]): void {
  if (!all.some(({ asked }) => asked)) {
    const problem = all[0]?.reason && sayOfGrade(all[0].reason);
    throw refusal(
      `run "${run}"`,
      `no task can be graded (${problem}); give each a grading/rubric.yaml or check, or in a list an expected, rubric or check`,
    );
  }
}

/** Pins the judge and the rubrics, and refuses a judging that could grade nothing or keep to no budget. */
export async function prepareToGrade(
  { location, source }: Session,
  { store, record: { name: run } }: StoredRun,
  { settings, outputs }: ChosenWork,
  grading: Blobs,
): Promise<PreparedJudging> {
  const prepared = await prepareJudging(location, settings, [...outputs.keys()], grading, source);
  checkAnyGradable(run, [...prepared.examinations.values()]);
  if (settings.budgetUsd !== null) checkPriced({ judge: prepared.agent });
  await keepFormat1Checks(new Log(store, run, "grades").read(), grading, outputs, prepared.examinations);
  return prepared;
}

/** What the run, and any that share its budget, have spent on all but its judging. Under a budget that must stand still. */
async function spentElsewhere(
  { store, journal, record, scope }: StoredRun,
  { budgetUsd }: JudgeSettings,
): Promise<number> {
  await journal.read();
  if (budgetUsd !== null && !(await makeWayForBudget(store, journal))) {
    throw refusal(`run "${record.name}"`, "is running, and would share its budget with the judge; wait, or pause it");
  }
  const { ledger } = record;
  const { spentElsewhereUsd: byOthers = 0 } = scope.pins;
  return roundUsd(byOthers + spentAtMost(ledger).usd - (ledger.byRole.get("judge")?.usd ?? 0));
}

/** Joins an equal judging, and waits for any other to end. Undefined if `signal` aborts first. */
async function startInTurn(
  session: Session,
  grades: Journal,
  propose: () => Promise<GradeProposal>,
  signal: AbortSignal,
) {
  const store = await session.store();
  while (!signal.aborted) {
    await grades.read();
    const proposal = await propose();
    try {
      return { proposal, started: await startLaunch(store, grades, proposal) };
    } catch (error) {
      if (!(error instanceof BusyError)) throw error;
    }
    session.notice(
      'Another process is judging this run with other settings; waiting for it. "harness2 pause" stops it.',
    );
    while ((await isBeingDriven(store, grades.state.record)) && (await rest(RECHECK_MS, signal))) await grades.read();
  }
  return undefined;
}

function tellOfProgress(grades: Journal, launch: number, questions: number, { onProgress }: JudgeHooks): void {
  function tell(): void {
    const { calls, usd } = grades.state.record.ledger.byLaunch.get(launch) ?? emptyTally();
    onProgress?.({ calls, questions, usd });
  }
  tell();
  grades.on("message", ({ events }) => events.some(({ type }) => type === "call.reported") && tell());
}

/** A command that judges what it has just launched gives the `name` of its run. */
export async function judge(
  session: Session,
  options: JudgeOptions,
  hooks: JudgeHooks,
  name?: string,
): Promise<JudgeSummary> {
  const run = await (name === undefined ? openGraded(session) : openRun(session, name));
  return judgeLaunch(session, run, options, hooks);
}

/** Grades what this very launch delivered, though another process may have started a later one. */
export async function judgeLaunch(
  session: Session,
  run: StoredRun,
  options: JudgeOptions,
  hooks: JudgeHooks,
): Promise<JudgeSummary> {
  const { store } = run;
  checkGradable(run);
  const { record, scope } = run;
  await checkNothingLost(session.placeOf(store, record.name), run.journal);
  const work = await chooseWork(session, run, options);
  const { settings, outputs } = work;
  const blobs = new BlobStore(store, record.name, { mends: true, grading: true });
  await prepareLog(store, record.name, "grades", blobs);
  const prepared = await prepareToGrade(session, run, work, blobs);
  await checkHands(session, { judge: prepared.agent }, settings, hooks.signal);

  const journal = new Journal(new Log(store, record.name, "grades"));
  const grades = journal.state.record;

  async function propose(): Promise<GradeProposal> {
    const stored = gradesIn(grades);
    const regrade = work.regrades ? regradeFor(stored, outputs) : null;
    if (regrade?.goesOn) session.notice("Going on with the regrade that was begun; its verdicts so far are kept.");
    const assignments = assignmentsOf(stored, outputs, prepared.examinations, regrade);
    const ofRun = { ...scope.pins, spentElsewhereUsd: await spentElsewhere(run, settings) };
    return proposeGrading(blobs, grades, assignments, prepared, settings, ofRun);
  }

  function gradebook(): Gradebook {
    const whole = gradebookFrom(record, scope, gradesIn(grades));
    return { ...whole, tasks: whole.tasks.filter(({ id }) => prepared.examinations.has(id)) };
  }

  // A follower of the caller's signal would stay on it, and a sweep judges many runs under one.
  const { signal = new AbortController().signal } = hooks;
  const turn = await startInTurn(session, journal, propose, signal);
  if (!turn) return { ...gradebook(), status: "interrupted", reason: null, reasonCode: null, newCalls: 0, newUsd: 0 };

  const { proposal, started } = turn;
  try {
    // From now on no launch can start under the budget, but one may have slipped in before.
    const { spentElsewhereUsd } = proposal.pins;
    if (spentElsewhereUsd !== undefined && spentElsewhereUsd < (await spentElsewhere(run, settings))) {
      throw refusal(`run "${record.name}"`, "spent more of its budget while the judge was starting; judge it again");
    }
    await setQuestions(journal, proposal.assignments);
  } catch (error) {
    if (started.joined) started.leave();
    else await journal.stopLaunch(started.launch.launch, "interrupted", because("interrupted")).finally(started.leave);
    throw error;
  }
  tellOfProgress(journal, started.launch.launch, proposal.questions, hooks);
  const { status, reason, reasonCode, spend } = await drive(session, { store, journal, blobs }, started, settings, {
    signal,
  });
  const { newCalls, newUsd } = spend;
  return { ...gradebook(), status: status as JudgeSummary["status"], reason, reasonCode, newCalls, newUsd };
}
