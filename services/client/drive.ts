import { Chores } from "../base/chores.ts";
import { following, rest } from "../base/signals.ts";
import { coordinate } from "../coordinator/coordinator.ts";
import type { Started } from "../launch/start.ts";
import { saveResults } from "../outputs/results/results-folder.ts";
import { type RunSummary, summarizeRun } from "../projections/summary.ts";
import { keepCheckpoint, type StoredRun } from "../store/journal/stored-run.ts";
import { work } from "../worker/worker.ts";
import { keepInformed, type RunHooks } from "./onlookers.ts";
import type { Session } from "./session.ts";
import { staffingOf } from "./staffing.ts";

const STAFFING_INTERVAL_MS = 3_000;

export interface Driving {
  run: StoredRun;
  started: Started;
  concurrency: number;
  hooks: RunHooks;
}

async function tellOfUnservedWork(session: Session, run: StoredRun, until: AbortSignal): Promise<void> {
  let told: string[] = [];
  while (await rest(STAFFING_INTERVAL_MS, until)) {
    const { unserved } = await staffingOf(run);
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
  const { agentOf, location, notice } = session;
  const attachedTo = { run: record.name, launch: scope.launch };

  async function workUntilStopped(): Promise<void> {
    const options = { concurrency, agentOf, environment: location.environment, notice, attachedTo };
    await work(store, options, { abort: stopCalls.signal });
    if (leave.signal.aborted) return;
    // The calls have been reported by now, so what they spent is in the log before it is sealed.
    if (started.joined) return leave.abort();
    const reason = "it was interrupted";
    await journal.appendToRun(() => [{ type: "launch.stopping", launch: scope.launch, as: "interrupted", reason }]);
  }

  chores.add(coordinate(run, leave.signal).then(() => leave.abort()));
  chores.add(workUntilStopped());
  if (concurrency === 0) chores.add(tellOfUnservedWork(session, run, leave.signal));
  await chores.finished();
}

export async function drive(session: Session, driving: Driving): Promise<RunSummary> {
  const { run, started, hooks } = driving;
  const firstSeq = run.record.heads.get(null)?.seq ?? 0;
  const stopInforming = keepInformed(run, session.resultsOf(run.record.name), hooks);
  try {
    await coordinateAndWork(session, driving);
  } finally {
    started.leave();
    await stopInforming();
  }
  await saveResults(run, session.resultsOf(run.record.name));
  await run.journal.read();
  keepCheckpoint(run.store, run.journal, firstSeq);
  const summary = summarizeRun(run.record, run.scope);
  const leftEarly = run.record.run.snapshot.hasTag("live");
  return leftEarly ? { ...summary, status: "interrupted", reason: "the run goes on in another process" } : summary;
}
