import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { loadPast } from "../journal/stored-run.ts";
import type { Scope } from "../projections/scope.ts";
import { type RunSummary, summarizeRun } from "../projections/summary.ts";
import { refusal, refuseFile } from "../refusal.ts";
import { saveResults } from "../results/results-folder.ts";
import { sequence, text } from "../settings/fields.ts";
import { parseFlags } from "../settings/run-options.ts";
import { openLog } from "./reading.ts";
import type { Session } from "./session.ts";

const ReplayFlags = z.object({ out: text, until: sequence }).partial();

/** `until` is the `seq` of the last event to apply. */
export type ReplayOptions = z.input<typeof ReplayFlags>;
export type Replay = RunSummary & { results: string };

/** Writing results removes whatever else is in a task's folder, and a project keeps its tasks under the same names. */
async function checkHoldsOnlyResults(directory: string, { tasks }: Scope): Promise<void> {
  const names = existsSync(directory) ? await readdir(directory).catch(refuseFile(directory)) : [];
  const written = tasks.map(({ id }) => join(directory, "tasks", id)).filter((folder) => existsSync(folder));
  const areResults = written.length > 0 && written.every((folder) => existsSync(join(folder, "summary.json")));
  if (!areResults && names.some((name) => !name.startsWith("."))) {
    throw refusal(directory, "holds other files than this run's results; name a new or empty folder");
  }
}

export async function replay(session: Session, options: ReplayOptions): Promise<Replay> {
  const { out, until } = parseFlags(ReplayFlags, options);
  const { store, log } = await openLog(session);
  const run = await loadPast(store, log.run, until);
  const results = out
    ? resolve(session.cwd, out)
    : session.resultsOf(until === undefined ? log.run : `${log.run}@${until}`);
  if (out) await checkHoldsOnlyResults(results, run.scope);
  await saveResults(run, results);
  return { ...summarizeRun(run.record, run.scope), results };
}
