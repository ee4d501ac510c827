import type { SharedLessons } from "../../events/refine/library.ts";
import type { Mode } from "../../events/refine/terms.ts";
import type { LiveStep } from "../../events/trajectory.ts";
import type { BlobReader } from "../base/blobs/blobs.ts";
import type { Plan } from "../decisions/plan.ts";
import type { EvalOptions } from "../launch/compare/options.ts";
import type { LearnOptions } from "../launch/learn/options.ts";
import { type Location, locate } from "../launch/settings/location.ts";
import type { RunOptions } from "../launch/settings/settings.ts";
import type { SweepOptions } from "../launch/sweep/grid.ts";
import type { TrajectoryExport } from "../outputs/atif/write-atif.ts";
import type { Verification } from "../outputs/audit/audit.ts";
import type { EvalResult } from "../outputs/eval/eval-result.ts";
import type { Explanation } from "../outputs/explanation.ts";
import type { LearnResult } from "../outputs/learn/learn-result.ts";
import type { LogEvent } from "../outputs/log-events.ts";
import type { Report } from "../outputs/report/report.ts";
import type { TaskVerdicts } from "../outputs/report/verdicts.ts";
import type { RunSummary } from "../projections/refine/summary.ts";
import { isHealthy } from "../store/health.ts";
import type { Split } from "../tasks/make-split.ts";
import type { Viewer, ViewerOptions } from "../viewer/viewer.ts";
import type { Application, ApplyOptions } from "./applying.ts";
import type { ApplyLearnedOptions, LearnedApplication } from "./applying-learned.ts";
import type { VerifyOptions } from "./auditing.ts";
import type { Finding } from "./check.ts";
import type { EvalHooks, EvalPlan } from "./evaluating.ts";
import type { TrajectoryOptions } from "./exporting-trajectories.ts";
import type { JudgeHooks, JudgeOptions, JudgeSummary } from "./judging.ts";
import type { JudgingPlan } from "./judging-plan.ts";
import type { LearnPlan } from "./learn-plan.ts";
import type { LearnHooks } from "./learning.ts";
import type { LibraryLesson } from "./lessons.ts";
import type { MineHooks, MineOptions, Mining } from "./mining.ts";
import type { RunHooks } from "./onlookers.ts";
import type { RunOverview } from "./reading.ts";
import type { RecoverOptions, Recovery } from "./recovering.ts";
import type { Replay, ReplayOptions } from "./replaying.ts";
import type { ReportOptions } from "./reporting.ts";
import type { Resumed, ResumeHooks, ResumeOptions } from "./resuming.ts";
import type { ServeOptions } from "./serving.ts";
import { type ConnectOptions, Session } from "./session.ts";
import type { Setup, SetupOptions } from "./setting-up.ts";
import type { SplitOptions } from "./splitting.ts";
import type { Status } from "./status.ts";
import type { EventQuery, Following } from "./subscribing.ts";
import type { SweepPlan } from "./sweep-plan.ts";
import type { SweepHooks, SweepResult } from "./sweeping.ts";
import type { WorkOptions } from "./working.ts";

/**
 * Starts, controls and reads runs. A method that reads or controls takes the run named in `connect`, or else the
 * latest. Each loads its own code when first called, so that reading a status does not load a model's SDK.
 */
export class Client {
  /** @internal */
  readonly location: Location;
  readonly #session: Session;

  /** @internal */
  constructor(session: Session) {
    this.#session = session;
    this.location = session.location;
  }

  /** Starts or resumes a run from the project's files, and resolves when it stops. */
  async run(options: RunOptions = {}, hooks: RunHooks = {}): Promise<RunSummary> {
    return (await import("./launching.ts")).run(this.#session, options, hooks);
  }

  /** What `run` would do. It spends and records nothing. */
  async plan(options: RunOptions = {}): Promise<Plan> {
    return (await import("./launching.ts")).plan(this.#session, options);
  }

  /** Finds which of two harnesses is better, or scores one. It pays only for rollouts and verdicts that the run lacks. */
  async eval(options: EvalOptions = {}, hooks: EvalHooks = {}): Promise<EvalResult> {
    return (await import("./evaluating.ts")).evaluate(this.#session, options, hooks);
  }

  /** What `eval` would do. It spends and records nothing. */
  async planEval(options: EvalOptions = {}): Promise<EvalPlan> {
    return (await import("./evaluating.ts")).planEval(this.#session, options);
  }

  /** The result of a run of `eval`, as it stands. It calls no agent. */
  async evaluation(): Promise<EvalResult> {
    return (await import("./eval-reading.ts")).evaluation(this.#session);
  }

  /** Learns one harness from some of the tasks, and tests it on the others. It goes on where the run stopped. */
  async learn(options: LearnOptions = {}, hooks: LearnHooks = {}): Promise<LearnResult> {
    return (await import("./learning.ts")).learn(this.#session, options, hooks);
  }

  /** What `learn` would do, step by step. It spends and records nothing. */
  async planLearn(options: LearnOptions = {}): Promise<LearnPlan> {
    return (await import("./learning.ts")).planLearn(this.#session, options);
  }

  /** The result of a run of `learn`, as it stands. It calls no agent. */
  async learning(): Promise<LearnResult> {
    return (await import("./learn-reading.ts")).learning(this.#session);
  }

  /** Runs and judges each combination of `seed` and `k`, whole and without each part in `ablate`, under one budget. */
  async sweep(options: SweepOptions = {}, hooks: SweepHooks = {}): Promise<SweepResult> {
    return (await import("./sweeping.ts")).sweep(this.#session, options, hooks);
  }

  /** What `sweep` would do. It spends and records nothing. */
  async planSweep(options: SweepOptions = {}): Promise<SweepPlan> {
    return (await import("./sweep-plan.ts")).planSweep(this.#session, options);
  }

  /** Goes on with a run as it was last launched, whatever the project's files say now. */
  async resume(options: ResumeOptions = {}, hooks: ResumeHooks = {}): Promise<Resumed> {
    return (await import("./resuming.ts")).resume(this.#session, options, hooks);
  }

  /** Grades what a run delivered, asking only for the verdicts that are missing. */
  async judge(options: JudgeOptions = {}, hooks: JudgeHooks = {}): Promise<JudgeSummary> {
    return (await import("./judging.ts")).judge(this.#session, options, hooks);
  }

  /** What `judge` would ask. It spends and records nothing. */
  async planJudging(options: JudgeOptions = {}): Promise<JudgingPlan> {
    return (await import("./judging-plan.ts")).planJudging(this.#session, options);
  }

  /** Every verdict on a task, with the judge's reason or the check's output. It calls no agent. */
  async verdicts(task: string): Promise<TaskVerdicts> {
    return (await import("./gradebook.ts")).verdicts(this.#session, task);
  }

  async check(options: RunOptions = {}, { live = false } = {}): Promise<Finding[]> {
    return (await import("./check.ts")).check(this.#session, options, live);
  }

  /** Fetches the benchmark `lab`, `jb` or `wb`, whole or not at all. It does nothing if that was done before. */
  async setup(bench: string, options: SetupOptions = {}): Promise<Setup> {
    return (await import("./setting-up.ts")).setup(this.#session, bench, options);
  }

  /** Adds tasks from the repository's history to a list. It goes on where it stopped, and only `describe` costs money. */
  async mine(options: MineOptions = {}, hooks: MineHooks = {}): Promise<Mining> {
    return (await import("./mining.ts")).mine(this.#session, options, hooks);
  }

  /** Writes a new split file. */
  async split(file: string, options: SplitOptions = {}): Promise<Split & { file: string }> {
    return (await import("./splitting.ts")).split(this.#session, file, options);
  }

  /** Coordinates every live run and judging in the store, until `signal` aborts. */
  async serve(options: ServeOptions): Promise<void> {
    return (await import("./serving.ts")).serve(this.#session, options);
  }

  /** Takes calls of any run whose agent and credentials this machine has, until told to stop. */
  async work(options: WorkOptions): Promise<void> {
    return (await import("./working.ts")).workForAll(this.#session, options);
  }

  /** Whether JetStream answers now. */
  async isHealthy(): Promise<boolean> {
    return isHealthy(await this.#session.store());
  }

  /** What this client's `serve` and `work` have counted, in Prometheus's text format. */
  async metrics(): Promise<string> {
    return (await this.#session.metrics()).text();
  }

  /** Starts no more calls of the run or of its judging, and resolves when those in flight have ended. */
  async pause(): Promise<RunSummary> {
    return (await import("./control.ts")).stop(this.#session, "paused");
  }

  /** Also stops the calls in flight. All that is finished is kept. */
  async cancel(): Promise<RunSummary> {
    return (await import("./control.ts")).stop(this.#session, "cancelled");
  }

  /** Removes a run's log and blobs, and its results folder unless that holds other files too. */
  async delete(run: string): Promise<void> {
    return (await import("./deleting.ts")).deleteRun(this.#session, run);
  }

  async status(): Promise<Status> {
    const load = () => import("./status.ts");
    await this.#session.existingStore(load);
    return (await load()).status(this.#session);
  }

  /** The arms side by side, from the grades so far. Each later run is also compared with the first. A sweep's name stands for its runs. */
  async report(runs: string[] = [], options: ReportOptions = {}): Promise<Report> {
    return (await import("./reporting.ts")).report(this.#session, runs, options);
  }

  /** The latest first. */
  async runs(): Promise<RunOverview[]> {
    return (await import("./reading.ts")).runs(this.#session);
  }

  /** The log in order, with no gap or repeat. To go on later, pass the last `seq` plus one as `from`. */
  async *events(query: EventQuery = {}): AsyncIterable<LogEvent> {
    yield* (await import("./subscribing.ts")).events(this.#session, query);
  }

  /** What a running call is doing. It is a preview: the stored trajectory is the record. */
  async *steps(task: string, call: string, following: Following = {}): AsyncIterable<LiveStep> {
    yield* (await import("./subscribing.ts")).steps(this.#session, task, call, following);
  }

  /** Writes the results folder from the log alone. It calls no agent. */
  async replay(options: ReplayOptions = {}): Promise<Replay> {
    return (await import("./replaying.ts")).replay(this.#session, options);
  }

  async verify(options: VerifyOptions = {}): Promise<Verification> {
    return (await import("./auditing.ts")).verify(this.#session, options);
  }

  /** Writes a run, with its blobs and grades, to one new file. */
  async export(file: string): Promise<Verification> {
    return (await import("./auditing.ts")).exportRun(this.#session, file);
  }

  /** Writes what each agent did to a new folder, in Harbor's format, ATIF. */
  async exportTrajectories(folder: string, options: TrajectoryOptions = {}): Promise<TrajectoryExport> {
    return (await import("./exporting-trajectories.ts")).exportTrajectories(this.#session, folder, options);
  }

  /** Adds an archive's run to the store, under the name given to `connect` or else its own. */
  async import(file: string): Promise<Verification> {
    return (await import("./auditing.ts")).importRun(this.#session, file);
  }

  /** Accepts that the store has lost events of the run, so that it can go on from those that are left. */
  async recover(options: RecoverOptions = {}): Promise<Recovery> {
    return (await import("./recovering.ts")).recover(this.#session, options);
  }

  /** Where a task's delivered files came from. */
  async explain(task: string): Promise<Explanation> {
    return (await import("./explaining.ts")).explain(this.#session, task);
  }

  /** Serves the web viewer on loopback. It only reads, unless `allowControl` is set. Close it before the client. */
  async ui(options: ViewerOptions = {}): Promise<Viewer> {
    const { startViewer } = await import("../viewer/viewer.ts");
    const loadControls = async () => (await import("./viewer-controls.ts")).controlsOf(this.#session);
    return startViewer(this.location, () => this.#session.existingStore(), options, loadControls);
  }

  /** Reads what events cite by digest. */
  async blobs(): Promise<BlobReader> {
    return (await (await import("./reading.ts")).openRun(this.#session)).blobs;
  }

  async library(): Promise<LibraryLesson[]> {
    return (await import("./lessons.ts")).library(this.#session);
  }

  /** @internal */
  async borrowedLessons(): Promise<SharedLessons> {
    return (await import("./lessons.ts")).borrowed(this.#session);
  }

  /** From the next launch on, no task reads the lesson that this task left. */
  async retire(task: string, mode?: Mode): Promise<LibraryLesson[]> {
    return (await import("./lessons.ts")).retire(this.#session, task, mode);
  }

  /** Writes the harness that a task adopted into a project, if `confirm` agrees to the diff. */
  async apply(task: string, options: ApplyOptions): Promise<Application> {
    return (await import("./applying.ts")).apply(this.#session, task, options);
  }

  /** The same for the harness that a run of `learn` has learned. */
  async applyLearned(options: ApplyLearnedOptions): Promise<LearnedApplication> {
    return (await import("./applying-learned.ts")).applyLearned(this.#session, options);
  }

  /** The path of a run's results folder. */
  resultsOf(run: string): string {
    return this.#session.resultsOf(run);
  }

  /** The embedded server stops when its last client has closed. */
  close(): Promise<void> {
    return this.#session.close();
  }
}

export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const { cwd = process.cwd(), environment = process.env } = options;
  return new Client(new Session(await locate(options, cwd, environment), cwd, options));
}
