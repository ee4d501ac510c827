import { rm } from "node:fs/promises";
import { judgeChannel } from "../../events/grade/events.ts";
import { refusal } from "../base/refusal.ts";
import { coordinate } from "../coordinator/coordinator.ts";
import { isBeingJudged } from "../launch/grade/spend.ts";
import { checkRunName } from "../launch/run-name.ts";
import { type RunSummary, summarizeRun } from "../projections/summary.ts";
import { checkpointFile } from "../store/journal/checkpoint.ts";
import { isBeingDriven, loadRun, readJournal } from "../store/journal/stored-run.ts";
import { deleteRunStreams, Log } from "../store/log.ts";
import { createWorkStreams, forgetWork } from "../store/work.ts";
import type { Session } from "./session.ts";

/** Asks a live launch to stop, and coordinates it to its end, since its own coordinator may be gone. */
export async function stop(session: Session, as: "paused" | "cancelled"): Promise<RunSummary> {
  const { store, run: name } = await session.findRun();
  const run = await loadRun(store, name);
  const { journal, record, scope } = run;
  if (record.run.snapshot.hasTag("live")) {
    const abandoned = !(await isBeingDriven(store, record));
    await journal.appendToRun(() => [{ type: "launch.stopping", launch: scope.launch, as, reason: "it was asked to" }]);
    await coordinate({ ...run, abandoned }, new AbortController().signal);
  }
  return summarizeRun(record, scope);
}

export async function deleteRun(session: Session, name: string): Promise<void> {
  const { store, run } = await session.findRun(checkRunName(name.normalize()));
  if ((await new Log(store, run).lastSeq()) === undefined) {
    throw refusal(`run "${run}"`, 'does not exist; "harness2 runs" lists those that do');
  }
  // A log that cannot be read can have no live launch, and must not bar its own removal.
  const journal = await readJournal(store, run).catch(() => undefined);
  if (journal && (await isBeingDriven(store, journal.state.record))) {
    throw refusal(`run "${run}"`, 'is running; stop it first with "harness2 cancel"');
  }
  if (await isBeingJudged(store, run)) throw refusal(`run "${run}"`, "is being judged; stop the judge first");
  await createWorkStreams(store);
  await Promise.all([run, judgeChannel(run)].map((channel) => forgetWork(store, channel)));
  await deleteRunStreams(store, run);
  await rm(checkpointFile(store.home, run), { force: true });
  await rm(session.resultsOf(run), { recursive: true, force: true });
}
