// The way from a project's files to a launch, which is the same for every method.
import type { PinnedTask } from "../../events/task.ts";
import type { CheckedBlobs } from "../base/blobs/blobs.ts";
import { digestsOnly } from "../base/blobs/digests.ts";
import { MemoryBlobs } from "../base/blobs/memory-blobs.ts";
import { dollars } from "../base/money.ts";
import { type Range, usdOf } from "../decisions/forecast.ts";
import { leakScreen } from "../decisions/leaks.ts";
import { type Plan, planOf } from "../decisions/plan.ts";
import type { Project, Writers } from "../launch/project.ts";
import { loadJudgeSettings } from "../launch/settings/judge-settings.ts";
import type { RunOptions } from "../launch/settings/run-options.ts";
import type { Settings } from "../launch/settings/settings.ts";
import { type Proposal, prepareLog } from "../launch/start.ts";
import { latestLaunch, newRunRecord, type RunRecord } from "../projections/run-record.ts";
import type { Scope } from "../projections/scope.ts";
import type { Summary } from "../projections/summary.ts";
import { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";
import { checkNothingLost } from "../store/journal/losses.ts";
import { readJournal } from "../store/journal/stored-run.ts";
import { readRubric } from "../tasks/pin-rubric.ts";
import { checkHands, launchAndDrive } from "./drive.ts";
import { checkEndNeeds } from "./end-needs.ts";
import { costsElsewhere, judgeBasis } from "./forecasting.ts";
import type { RunHooks } from "./onlookers.ts";
import type { Session } from "./session.ts";

/** The run as the store has it. There is no store before the first launch. */
export interface RunSoFar {
  store: Store | undefined;
  record: RunRecord;
  blobs: CheckedBlobs;
}

export interface Launchable<OwnScope extends Scope = Scope> extends Omit<Project, "pin"> {
  run: string;
  settings: Settings;
  /** The launch by its digests alone. Nothing is stored until it is known not to be refused. */
  foresee(soFar: RunSoFar): Promise<OwnScope>;
  /** Stores all that the launch reads, but for the tasks in `stored`. */
  propose(
    soFar: RunSoFar & { store: Store },
    writers: Writers,
    foreseen: OwnScope,
    stored: PinnedTask[],
  ): Promise<Proposal>;
}

/** It makes no store where there is none. */
export async function runSoFar(session: Session, run: string): Promise<RunSoFar> {
  const store = await session.existingStore();
  const record = store ? (await readJournal(store, run)).state.record : newRunRecord(run);
  return { store, record, blobs: store ? new BlobStore(store, run) : new MemoryBlobs() };
}

/** Makes the run's streams where they are missing. */
export async function openWriters(store: Store, run: string): Promise<Record<keyof Writers, BlobStore>> {
  const blobs = new BlobStore(store, run, { mends: true });
  const grading = new BlobStore(store, run, { mends: true, grading: true });
  await Promise.all([prepareLog(store, run, "main", blobs), grading.create()]);
  return { blobs, grading };
}

async function planned<OwnScope extends Scope>(launchable: Launchable<OwnScope>, soFar: RunSoFar) {
  const { store, record, blobs } = soFar;
  const scope = await launchable.foresee(soFar);
  // The rubrics are not stored yet, so they are read from their source.
  const leaks = leakScreen(blobs, (task) => readRubric(digestsOnly, launchable.source, task));
  return { scope, plan: await planOf({ blobs, leaks }, record, scope, costsElsewhere(store, launchable.run)) };
}

/** A judge is asked each criterion of each different output: at least one, and at most `outputs` for a task. */
async function questionsAfter(
  { tasks }: Plan,
  { source, stream }: Launchable,
  outputs: number,
  wasJudged: boolean,
): Promise<Range> {
  const settled = new Set(tasks.flatMap(({ id, action }) => (wasJudged && action === "reused" ? id : [])));
  let criteria = 0;
  for (const task of stream.filter(({ id }) => !settled.has(id))) {
    const rubric = await source.rubric?.(task);
    if (rubric && !rubric.check && !rubric.problem) criteria += rubric.criteria.length;
  }
  return { min: Math.min(outputs, 1) * criteria, max: criteria * outputs };
}

/** What a launch would do, and what judging would then cost. `outputsOf` says how many outputs of a task that grades. */
export async function planLaunch<OwnScope extends Scope>(
  session: Session,
  launchable: Launchable<OwnScope>,
  options: RunOptions,
  outputsOf: (scope: OwnScope) => number,
): Promise<Plan> {
  const { run } = launchable;
  const soFar = await runSoFar(session, run);
  const { store, record } = soFar;
  const { scope, plan } = await planned(launchable, soFar);
  const calls = await questionsAfter(plan, launchable, outputsOf(scope), record.ledger.byRole.has("judge"));
  if (calls.max === 0) return plan;
  // `--model` names the solver's model here.
  const { judge } = await loadJudgeSettings(
    session.location,
    { ...options, model: undefined },
    session.cwd,
    scope.pins,
  );
  const basis = await judgeBasis(store, run, { agent: judge, calls });
  return { ...plan, judging: { usd: usdOf([basis]), basis } };
}

/** Checks a launch, and stores all that it reads. The function that it gives starts and drives it. */
export async function readyLaunch<OwnScope extends Scope>(
  session: Session,
  launchable: Launchable<OwnScope>,
  hooks: RunHooks,
): Promise<() => Promise<Summary>> {
  const { run, settings } = launchable;
  await checkHands(session, launchable.agents, settings, hooks.signal);
  const store = await session.store();
  const journal = await readJournal(store, run);
  await checkNothingLost(session.placeOf(store, run), journal);
  const { record } = journal.state;
  const blobs = new BlobStore(store, run, { mends: true });
  // The check waits for another process, so the plan is made meanwhile.
  const [, { scope, plan }] = await Promise.all([
    checkEndNeeds(session, run, launchable.stream, settings),
    planned(launchable, { store, record, blobs }),
  ]);
  hooks.onPlan?.(plan);
  const lastCap = latestLaunch(record)?.pins.budgetUsd ?? null;
  if (lastCap !== null && settings.budgetUsd === undefined) {
    session.notice(`The last launch had a budget of ${dollars(lastCap)}. This one has none.`);
  }
  const { grading } = await openWriters(store, run);
  // Storing a task again also mends it, so only those that no call will read are passed over.
  const reused = scope.tasks.filter(
    ({ id, rubric }, index) =>
      plan.tasks[index]?.action === "reused" && rubric === record.tasks.get(id)?.pass?.inputs.task.rubric,
  );
  const proposal = await launchable.propose({ store, record, blobs }, { blobs, grading }, scope, reused);
  const repository = await launchable.source.repository?.store(
    blobs,
    launchable.stream,
    latestLaunch(record)?.pins.repository,
  );
  const pins = { ...proposal.pins, ...(repository && { repository }) };
  return () => launchAndDrive(session, { store, journal, blobs }, { ...proposal, pins }, settings, hooks);
}

export async function launch<OwnScope extends Scope>(
  session: Session,
  launchable: Launchable<OwnScope>,
  hooks: RunHooks,
): Promise<Summary> {
  return (await readyLaunch(session, launchable, hooks))();
}
