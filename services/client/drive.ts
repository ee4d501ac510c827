import type { LaunchPins } from "../../events/launch.ts";
import { channelOf } from "../../events/logs.ts";
import { because } from "../../events/reasons.ts";
import { Chores } from "../base/chores.ts";
import { refusal } from "../base/refusal.ts";
import { following, rest } from "../base/signals.ts";
import { UserError } from "../base/user-error.ts";
import { coordinate, partsFor } from "../coordinator/coordinator.ts";
import { missingForAgents } from "../launch/missing.ts";
import { type Proposal, type Started, startLaunch } from "../launch/start.ts";
import { saveResults } from "../outputs/results/results-folder.ts";
import { chainHead, isLive, launchNumber } from "../projections/run-record.ts";
import { type LaunchStanding, launchStanding, type Summary, summarizeRun } from "../projections/summary.ts";
import { askForAdoption } from "../store/adoption.ts";
import type { Store } from "../store/connection.ts";
import { noteHead } from "../store/journal/head-notes.ts";
import { chargeJudging, settleJudging } from "../store/journal/judging.ts";
import { checkNothingLost } from "../store/journal/losses.ts";
import { keepCheckpoint, readJournal, type StoredRun, scopeOf } from "../store/journal/stored-run.ts";
import { work } from "../worker/worker.ts";
import { makeWayForResults, updateLearned } from "./keeping.ts";
import { keepInformed, type RunHooks } from "./onlookers.ts";
import type { Session } from "./session.ts";
import { staffingOf } from "./staffing.ts";

const STAFFING_INTERVAL_MS = 3_000;
const PATIENCE_MS = 3_000;

/** Who does the work: how many calls this process makes, and whether it stays at all. */
export interface Hands {
  concurrency: number;
  detach: boolean;
}

interface Driving {
  run: StoredRun;
  started: Started;
  concurrency: number;
  hooks: RunHooks;
}

async function tellOfUnservedWork(session: Session, run: StoredRun, until: AbortSignal): Promise<void> {
  let told: string[] = [];
  while (await rest(STAFFING_INTERVAL_MS, until)) {
    const { unserved } = await staffingOf(run.store, run.journal.state);
    for (const line of unserved) if (!told.includes(line)) session.notice(line);
    told = unserved;
  }
}

/** A coordinator and a worker side by side, as on a cluster, until the launch ends or the user interrupts it. */
async function coordinateAndWork(session: Session, { run, started, concurrency, hooks }: Driving): Promise<void> {
  const { store, journal, record, scope } = run;
  const leave = following();
  const stopCalls = following(hooks.signal, leave.signal);
  const chores = new Chores(() => leave.abort());
  const { agentOf, location, warnOnce: warn, repositories } = session;
  const attachedTo = { run: channelOf(record.name, record.log), launch: scope.launch };

  async function workUntilStopped(): Promise<void> {
    const options = { concurrency, agentOf, environment: location.environment, warn, repositories, attachedTo };
    await work(store, options, { abort: stopCalls.signal });
    if (leave.signal.aborted) return;
    // The calls have been reported by now, so what they spent is in the log before it is sealed.
    if (started.joined) return leave.abort();
    await journal.stopLaunch(scope.launch, "interrupted", because("interrupted"));
  }

  chores.add(coordinate(partsFor(run), leave.signal).then(() => leave.abort()));
  chores.add(workUntilStopped());
  if (concurrency === 0) chores.add(tellOfUnservedWork(session, run, leave.signal));
  await chores.finished();
}

/** What follows any launch: the main log's results are written, and what judging cost is charged to it. */
export async function conclude(session: Session, run: StoredRun): Promise<void> {
  const { store, record } = run;
  const main = record.log === "main" ? run.journal : await readJournal(store, record.name);
  if (record.log !== "main") await chargeJudging(main, record);
  await noteHead(session.placeOf(store, record.name), main.state.record);
  if (record.log === "main" && !run.scope.pins.isInterim)
    await saveResults(run, session.resultsPlace(session.resultsOf(record.name)));
  await updateLearned(session, { store, journal: main });
}

async function checkServed(store: Store): Promise<void> {
  if (!(await askForAdoption(store))) throw refusal("--detach", 'no "harness2 serve" is live on this store; start one');
}

/** Refuses, before anything is logged, a launch that these hands could not work on. One that `signal` stops is not refused. */
export async function checkHands(
  session: Session,
  agents: LaunchPins["agents"],
  { concurrency, detach }: Hands,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (detach) return checkServed(await session.store());
  if (concurrency === 0) return;
  const hasImage = Object.values(agents).some(({ image }) => image);
  const slow = setTimeout(() => hasImage && session.notice("Pulling or building the image, once."), PATIENCE_MS);
  const [problem] = await missingForAgents(agents, session.location.environment, session.agentOf, signal).finally(() =>
    clearTimeout(slow),
  );
  if (problem && !signal?.aborted) throw new UserError(problem);
}

type OpenLog = Pick<StoredRun, "store" | "journal" | "blobs">;

/** Works on a launch of any method until it stops, or hands it to a live `serve`. */
export async function drive(
  session: Session,
  { store, journal, blobs }: OpenLog,
  started: Started,
  hands: Hands,
  hooks: RunHooks,
): Promise<Summary> {
  if (started.joined) session.notice("This run is live in another process; joining it.");
  const { record } = journal.state;
  const { launch } = started;
  const firstSeq = chainHead(record, null)?.seq ?? 0;
  // Kept as it comes, since another launch may follow at once.
  let ending: LaunchStanding | undefined;
  function keepEnding(): void {
    if (launchNumber(record) === launch.launch && !isLive(record)) ending = launchStanding(record);
  }
  keepEnding();
  journal.on("message", keepEnding);
  let run: StoredRun;
  try {
    run = { store, journal, record, launch, blobs, scope: await scopeOf(blobs, launch) };
    if (hands.detach) return await checkServed(store).then(() => summarizeRun(record, run.scope));
    const stopInforming = keepInformed(session, run, hooks);
    await coordinateAndWork(session, { run, started, concurrency: hands.concurrency, hooks }).finally(stopInforming);
  } finally {
    started.leave();
  }
  await journal.read();
  journal.off("message", keepEnding);
  await conclude(session, run);
  keepCheckpoint(store, journal, firstSeq);
  const interruption = isLive(record) ? because("goes-on-elsewhere") : undefined;
  return { ...summarizeRun(record, run.scope, interruption), ...ending };
}

/** Starts a launch in the run's main log, and drives it. */
export async function launchAndDrive(
  session: Session,
  log: OpenLog,
  proposal: Proposal,
  hands: Hands,
  hooks: RunHooks,
): Promise<Summary> {
  await checkNothingLost(session.placeOf(log.store, log.journal.state.record.name), log.journal);
  if (!hands.detach && !proposal.pins.isInterim) await makeWayForResults(session, log);
  await settleJudging(log.store, log.journal, proposal.pins.budgetUsd);
  return drive(session, log, await startLaunch(log.store, log.journal, proposal), hands, hooks);
}
