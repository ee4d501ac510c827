import type { LaunchPins } from "../../events/launch.ts";
import type { CheckedBlobs } from "../blobs/blobs.ts";
import { digestsOnly } from "../blobs/digests.ts";
import { MemoryBlobs } from "../blobs/memory-blobs.ts";
import { type Plan, planOf } from "../coordinator/plan.ts";
import { missingForAgents } from "../launch/missing.ts";
import { checkPriced, type PreparedLaunch, prepareLaunch } from "../launch/prepare.ts";
import { copyLessons, sharedLessons } from "../launch/shared-lessons.ts";
import { checkProposal, type Proposal, startLaunch } from "../launch/start.ts";
import { loadRun, readJournal, type StoredRun, scopeOf } from "../launch/stored-run.ts";
import { launchNumber, newRunRecord, type RunRecord } from "../projections/run-record.ts";
import { newScope } from "../projections/scope.ts";
import type { RunSummary } from "../projections/summary.ts";
import { parseRunOptions } from "../settings/run-options.ts";
import { DEFAULT_CONCURRENCY, loadSettings, type RunOptions, type Settings } from "../settings/settings.ts";
import { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";
import { Log } from "../store/log.ts";
import { createWorkStreams } from "../store/work.ts";
import { UserError } from "../user-error.ts";
import { drive } from "./drive.ts";
import type { RunHooks } from "./onlookers.ts";
import type { Session } from "./session.ts";

export type ResumeOptions = Pick<RunOptions, "concurrency" | "budgetUsd">;

export async function prepare(session: Session, options: RunOptions): Promise<[Settings, PreparedLaunch]> {
  const settings = await loadSettings(session.location, options, session.cwd);
  return [settings, await prepareLaunch(session.location, settings, session.source)];
}

async function checkAgents({ location, agentOf }: Session, agents: LaunchPins["agents"]): Promise<void> {
  const [problem] = await missingForAgents(agents, location.environment, agentOf);
  if (problem) throw new UserError(problem);
}

/** The launch by its digests alone. Nothing is stored until it is known not to be refused. */
async function propose(store: Store | undefined, prepared: PreparedLaunch, extend: boolean): Promise<Proposal> {
  const pinned = await prepared.pin(digestsOnly);
  const shared = store ? await sharedLessons(store, prepared.run, pinned.pins.libraryName) : [];
  return { ...pinned, shared, extend };
}

async function planFor(blobs: CheckedBlobs, record: RunRecord, proposal: Proposal): Promise<Plan> {
  await checkProposal(blobs, record, proposal);
  return planOf(blobs, record, newScope(launchNumber(record) + 1, proposal.pins, proposal.tasks, proposal.shared));
}

export async function plan(session: Session, options: RunOptions): Promise<Plan> {
  const [settings, prepared] = await prepare(session, options);
  const store = await session.existingStore();
  const record = store ? (await readJournal(store, prepared.run)).state.record : newRunRecord(prepared.run);
  const blobs = store ? new BlobStore(store, prepared.run) : new MemoryBlobs();
  return planFor(blobs, record, await propose(store, prepared, settings.extend));
}

async function startAndDrive(
  session: Session,
  { store, journal, blobs }: Pick<StoredRun, "store" | "journal" | "blobs">,
  proposal: Proposal,
  concurrency: number,
  hooks: RunHooks,
): Promise<RunSummary> {
  const started = await startLaunch(store, journal, blobs, proposal);
  const { launch } = started;
  if (started.joined) session.notice("This run is live in another process; joining it.");
  const run = { store, journal, blobs, launch, record: journal.state.record, scope: await scopeOf(blobs, launch) };
  return drive(session, { run, started, concurrency, hooks });
}

export async function run(session: Session, options: RunOptions, hooks: RunHooks): Promise<RunSummary> {
  const [{ concurrency, extend }, prepared] = await prepare(session, options);
  if (concurrency > 0) await checkAgents(session, prepared.agents);
  const store = await session.store();
  const journal = await readJournal(store, prepared.run);
  const blobs = new BlobStore(store, prepared.run, { mends: true });
  const proposal = await propose(store, prepared, extend);
  const planned = await planFor(blobs, journal.state.record, proposal);
  hooks.onPlan?.(planned);

  await Promise.all([new Log(store, prepared.run).create(), blobs.create(), createWorkStreams(store)]);
  // Storing a task again also mends it, so only those that no call will read are passed over.
  const reused = proposal.tasks.filter((_, index) => planned.tasks[index]?.action === "reused");
  const pinned = await prepared.pin(blobs, reused);
  await copyLessons(store, proposal.shared, blobs);
  return startAndDrive(session, { store, journal, blobs }, { ...proposal, ...pinned }, concurrency, hooks);
}

/** Launches a run again as it was last launched, so it needs none of the project's files. */
export async function resume(session: Session, options: ResumeOptions, hooks: RunHooks): Promise<RunSummary> {
  const { concurrency = DEFAULT_CONCURRENCY, budgetUsd } = parseRunOptions(options);
  const { store, run: name } = await session.findRun();
  const run = await loadRun(store, name, { mends: true });
  const { pins, tasks, shared } = run.scope;
  if (budgetUsd !== undefined) checkPriced(pins.agents);
  if (concurrency > 0) await checkAgents(session, pins.agents);
  const proposal = { pins: { ...pins, budgetUsd: budgetUsd ?? pins.budgetUsd }, tasks, shared, extend: false };
  if (hooks.onPlan) hooks.onPlan(await planFor(run.blobs, run.record, proposal));
  await createWorkStreams(store);
  return startAndDrive(session, run, proposal, concurrency, hooks);
}
