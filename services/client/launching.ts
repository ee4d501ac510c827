import type { LaunchPins } from "../../events/launch.ts";
import type { CheckedBlobs } from "../base/blobs/blobs.ts";
import { digestsOnly } from "../base/blobs/digests.ts";
import { MemoryBlobs } from "../base/blobs/memory-blobs.ts";
import { refusal } from "../base/refusal.ts";
import { UserError } from "../base/user-error.ts";
import { storedLeakScreen } from "../coordinator/screening.ts";
import { leakScreen } from "../decisions/leaks.ts";
import { type Plan, planOf, type Readers } from "../decisions/plan.ts";
import { settleJudging } from "../launch/grade/spend.ts";
import { missingForAgents } from "../launch/missing.ts";
import { checkPriced, type PreparedLaunch, prepareLaunch } from "../launch/refine/prepare.ts";
import { copyLessons, sharedLessons } from "../launch/refine/shared-lessons.ts";
import { parseRunOptions } from "../launch/settings/run-options.ts";
import { DEFAULT_CONCURRENCY, loadSettings, type RunOptions, type Settings } from "../launch/settings/settings.ts";
import { checkProposal, type Proposal, startLaunch } from "../launch/start.ts";
import { launchNumber, newRunRecord, type RunRecord } from "../projections/run-record.ts";
import { newScope } from "../projections/scope.ts";
import { type RunSummary, summarizeRun } from "../projections/summary.ts";
import { askForAdoption } from "../store/adoption.ts";
import { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";
import { latestLaunch, loadRun, readJournal, type StoredRun, scopeOf } from "../store/journal/stored-run.ts";
import { Log } from "../store/log.ts";
import { createWorkStreams } from "../store/work.ts";
import { readRubric } from "../tasks/pin-rubric.ts";
import { drive } from "./drive.ts";
import type { RunHooks } from "./onlookers.ts";
import type { Session } from "./session.ts";

export type ResumeOptions = Pick<RunOptions, "concurrency" | "budgetUsd" | "detach">;

/** Who does the work: how many calls this process makes, and whether it stays at all. */
type Hands = Pick<Settings, "concurrency" | "detach">;

export async function prepare(session: Session, options: RunOptions): Promise<[Settings, PreparedLaunch]> {
  const settings = await loadSettings(session.location, options, session.cwd);
  return [settings, await prepareLaunch(session.location, settings, session.source, session.notice)];
}

async function checkAgents({ location, agentOf }: Session, agents: LaunchPins["agents"]): Promise<void> {
  const [problem] = await missingForAgents(agents, location.environment, agentOf);
  if (problem) throw new UserError(problem);
}

async function checkServed(store: Store): Promise<void> {
  if (!(await askForAdoption(store))) throw refusal("--detach", 'no "harness2 serve" is live on this store; start one');
}

/** The launch by its digests alone. Nothing is stored until it is known not to be refused. */
async function propose(store: Store | undefined, prepared: PreparedLaunch, extend: boolean): Promise<Proposal> {
  const pinned = await prepared.pin({ blobs: digestsOnly, grading: digestsOnly });
  const shared = store ? await sharedLessons(store, prepared.run, pinned.pins.libraryName) : [];
  return { ...pinned, shared, extend };
}

/** The rubrics are not stored yet, so they are read from their source. */
function readersOf(blobs: CheckedBlobs, { source }: PreparedLaunch): Readers {
  return { blobs, leaks: leakScreen(blobs, (task) => readRubric(digestsOnly, source, task)) };
}

async function planFor(readers: Readers, record: RunRecord, proposal: Proposal): Promise<Plan> {
  await checkProposal(readers.blobs, record, proposal);
  return planOf(readers, record, newScope(launchNumber(record) + 1, proposal.pins, proposal.tasks, proposal.shared));
}

export async function plan(session: Session, options: RunOptions): Promise<Plan> {
  const [settings, prepared] = await prepare(session, options);
  const store = await session.existingStore();
  const record = store ? (await readJournal(store, prepared.run)).state.record : newRunRecord(prepared.run);
  const blobs = store ? new BlobStore(store, prepared.run) : new MemoryBlobs();
  return planFor(readersOf(blobs, prepared), record, await propose(store, prepared, settings.extend));
}

async function startAndDrive(
  session: Session,
  { store, journal, blobs }: Pick<StoredRun, "store" | "journal" | "blobs">,
  proposal: Proposal,
  { concurrency, detach }: Hands,
  hooks: RunHooks,
): Promise<RunSummary> {
  await settleJudging(store, journal, proposal.pins.budgetUsd);
  const started = await startLaunch(store, journal, blobs, proposal);
  const { launch } = started;
  if (started.joined) session.notice("This run is live in another process; joining it.");
  const run = { store, journal, blobs, launch, record: journal.state.record, scope: await scopeOf(blobs, launch) };
  if (!detach) return drive(session, { run, started, concurrency, hooks });
  await checkServed(store).finally(started.leave);
  return summarizeRun(run.record, run.scope);
}

export async function run(session: Session, options: RunOptions, hooks: RunHooks): Promise<RunSummary> {
  const [settings, prepared] = await prepare(session, options);
  if (settings.concurrency > 0 && !settings.detach) await checkAgents(session, prepared.agents);
  const store = await session.store();
  if (settings.detach) await checkServed(store);
  const journal = await readJournal(store, prepared.run);
  const blobs = new BlobStore(store, prepared.run, { mends: true });
  const proposal = await propose(store, prepared, settings.extend);
  const planned = await planFor(readersOf(blobs, prepared), journal.state.record, proposal);
  hooks.onPlan?.(planned);
  const lastCap = latestLaunch(journal.state.record)?.pins.budgetUsd ?? null;
  if (lastCap !== null && settings.budgetUsd === undefined) {
    session.notice(`The last launch had a budget of $${lastCap}. This one has none.`);
  }

  const grading = new BlobStore(store, prepared.run, { mends: true, grading: true });
  await Promise.all([
    new Log(store, prepared.run).create(),
    blobs.create(),
    grading.create(),
    createWorkStreams(store),
  ]);
  // Storing a task again also mends it, so only those that no call will read are passed over.
  const reused = proposal.tasks.filter(
    ({ id, rubric }, index) =>
      planned.tasks[index]?.action === "reused" &&
      rubric === journal.state.record.tasks.get(id)?.pass?.inputs.task.rubric,
  );
  const pinned = await prepared.pin({ blobs, grading }, reused);
  await copyLessons(store, proposal.shared, blobs);
  return startAndDrive(session, { store, journal, blobs }, { ...proposal, ...pinned }, settings, hooks);
}

/** Launches a run again as it was last launched, so it needs none of the project's files. */
export async function resume(session: Session, options: ResumeOptions, hooks: RunHooks): Promise<RunSummary> {
  const { concurrency = DEFAULT_CONCURRENCY, budgetUsd, detach = false } = parseRunOptions(options);
  const { store, run: name } = await session.findRun();
  const run = await loadRun(store, name, { mends: true });
  const { pins, tasks, shared } = run.scope;
  if (budgetUsd !== undefined) checkPriced(pins.agents);
  if (detach) await checkServed(store);
  else if (concurrency > 0) await checkAgents(session, pins.agents);
  const proposal = { pins: { ...pins, budgetUsd: budgetUsd ?? pins.budgetUsd }, tasks, shared, extend: false };
  const readers = { blobs: run.blobs, leaks: storedLeakScreen(store, name, run.blobs) };
  if (hooks.onPlan) hooks.onPlan(await planFor(readers, run.record, proposal));
  await createWorkStreams(store);
  return startAndDrive(session, run, proposal, { concurrency, detach }, hooks);
}
