import { resolve } from "node:path";
import { z } from "zod";
import { sequence, text, toggle } from "../base/parsing/fields.ts";
import { parseFlags } from "../launch/settings/run-options.ts";
import { saveLearned, withResultsScope } from "../outputs/learn/learned-folder.ts";
import { loggedStanding } from "../outputs/learn/standing.ts";
import { checkHoldsOwnResults } from "../outputs/results/own-results.ts";
import { saveResults } from "../outputs/results/results-folder.ts";
import { asRunSummary, type RunSummary } from "../projections/refine/summary.ts";
import { summarizeRun } from "../projections/summary.ts";
import { loadPast } from "../store/journal/stored-run.ts";
import { keepForeignAside } from "./keeping.ts";
import { openLog } from "./reading.ts";
import type { Session } from "./session.ts";

const ReplayFlags = z.object({ out: text, until: sequence, keepRollouts: toggle }).partial();

/** `until` is the `seq` of the last event to apply. */
export type ReplayOptions = z.input<typeof ReplayFlags>;
export type Replay = RunSummary & { results: string };

export async function replay(session: Session, options: ReplayOptions): Promise<Replay> {
  const { out, until, keepRollouts } = parseFlags(ReplayFlags, options);
  const { store, log } = await openLog(session);
  const run = await withResultsScope(await loadPast(store, log.run, until));
  const results = out
    ? resolve(session.cwd, out)
    : session.resultsOf(until === undefined ? log.run : `${log.run}@${until}`);
  const place = session.resultsPlace(results);
  await (out ? checkHoldsOwnResults(run, log, results) : keepForeignAside(run, log, place));
  await saveResults({ ...run, keepRollouts }, place);
  await saveLearned(run, log, place);
  return { ...asRunSummary(summarizeRun(run.record, run.scope)), ...loggedStanding(run.record), results };
}
