// Nothing is removed from a results folder that the run's log could not write again.
import { join } from "node:path";
import { logFailure } from "../base/logger.ts";
import { onFile } from "../base/refusal.ts";
import { saveLearned } from "../outputs/learn/learned-folder.ts";
import { LEARNED_FOLDER } from "../outputs/learn/sections.ts";
import { foreignFiles, otherEntries, resultsIn } from "../outputs/results/own-results.ts";
import type { RunContents } from "../outputs/results/results-folder.ts";
import type { ResultsPlace } from "../outputs/results/results-place.ts";
import { learnLaunchOf, learnPassOf } from "../projections/learn/record.ts";
import type { Store } from "../store/connection.ts";
import { isStoreTrouble } from "../store/errors.ts";
import { loadRun, type StoredRun, withLaunch } from "../store/journal/stored-run.ts";
import { Log } from "../store/log.ts";
import type { Session } from "./session.ts";

/** For `catch`. A run that cannot be read can write none of its results again. */
function unlessUnreadable(error: unknown): undefined {
  if (isStoreTrouble(error)) throw error;
  return logFailure("debug", "a run cannot vouch for its results")(error);
}

/** Comes before results are written: all of them, or those of one folder. */
export async function keepForeignAside(
  run: RunContents | undefined,
  log: Log,
  place: ResultsPlace,
  folder?: string,
): Promise<void> {
  for (const path of await foreignFiles(run, log, place.directory, folder === undefined ? undefined : [folder])) {
    const file = join(place.directory, path);
    onFile(file, () => place.keepAside(file));
  }
}

/** Before a launch writes its first result. */
export async function makeWayForResults(session: Session, { store, journal }: Pick<StoredRun, "store" | "journal">) {
  const { name } = journal.state.record;
  const place = session.resultsPlace(session.resultsOf(name));
  if (resultsIn(place.directory).length === 0) return;
  // Another launch may have begun, and written these.
  await journal.read();
  await keepForeignAside(await withLaunch(store, journal).catch(unlessUnreadable), new Log(store, name), place);
}

/** After any launch of a learning or of its judging, since each may change what `learned/` should hold. */
export async function updateLearned(session: Session, { store, journal }: Pick<StoredRun, "store" | "journal">) {
  const { record } = journal.state;
  if (!learnLaunchOf(record)) return;
  const place = session.resultsPlace(session.resultsOf(record.name));
  const isEmpty = resultsIn(place.directory, [LEARNED_FOLDER]).length === 0;
  // Another process may have ended the learning since, and written these.
  await journal.read();
  if (isEmpty && !learnPassOf(record)?.learned) return;
  const [run, log] = [await withLaunch(store, journal), new Log(store, record.name)];
  await keepForeignAside(run, log, place, LEARNED_FOLDER);
  await saveLearned(run, log, place);
}

/** Anything in a folder that is no result of the run. Such a folder may hold another's results, so it is kept whole. */
export async function foreignIn(directory: string, store: Store, name: string): Promise<string | undefined> {
  const run = await loadRun(store, name).catch(unlessUnreadable);
  return otherEntries(directory)[0] ?? (await foreignFiles(run, new Log(store, name), directory))[0];
}
