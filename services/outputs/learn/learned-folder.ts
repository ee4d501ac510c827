// What a learning writes to its results folder: `learned/`, and its test's `tasks/`.
import { rmdir } from "node:fs/promises";
import { join } from "node:path";
import { getFiles } from "../../base/blobs/folder.ts";
import { expecting } from "../../base/failures.ts";
import { ownDiff } from "../../harness/layouts/own-diff.ts";
import { learnMethod } from "../../projections/learn/method.ts";
import { learnLaunchOf, learnPassOf } from "../../projections/learn/record.ts";
import { newScope } from "../../projections/scope.ts";
import { launchStanding } from "../../projections/summary.ts";
import type { Log } from "../../store/log.ts";
import { evalMarkdown } from "../eval/markdown.ts";
import { readChargedGrades } from "../report/grades.ts";
import { type RunContents, refusingFiles } from "../results/results-folder.ts";
import type { ResultsPlace } from "../results/results-place.ts";
import { type ResultsTree, syncTree } from "../results/sync.ts";
import { learningOf, testScopeOf } from "./learning.ts";
import { LEARNED_DIFF, LEARNED_FOLDER, lastingAccountOf } from "./sections.ts";

const REPORT = "report.md";

type Learning = Pick<RunContents, "record" | "blobs">;

/** A run with the scope whose tasks have results. Of a learning those are its test's, or none. */
export async function withResultsScope<Run extends RunContents>(run: Run): Promise<Run> {
  const launch = learnLaunchOf(run.record);
  if (!launch) return run;
  const scope = (await testScopeOf({ ...run, launch })) ?? newScope(learnMethod, launch.launch, launch.pins, []);
  return { ...run, scope };
}

/** Empty unless the run is a learning that has ended with a new harness. `log` is its main log. */
export async function learnedTree({ record, blobs }: Learning, log: Log): Promise<ResultsTree> {
  const [launch, learned, standing] = [learnLaunchOf(record), learnPassOf(record)?.learned, launchStanding(record)];
  if (!launch || !learned || learned.harness === launch.pins.harness || standing.status !== "done") return new Map();
  const result = await learningOf({ record, blobs, launch }, await readChargedGrades(log, record), standing);
  const diff = ownDiff(await getFiles(blobs, launch.pins.harness), await getFiles(blobs, learned.harness));
  const tree: ResultsTree = new Map([["harness", { folder: learned.harness }]]);
  return tree.set(LEARNED_DIFF, { text: diff }).set(REPORT, { text: evalMarkdown(lastingAccountOf(result)) });
}

/** Makes `learned/` hold what the log says, which may be nothing. */
export async function saveLearned(run: Learning, log: Log, place: ResultsPlace): Promise<void> {
  if (!learnLaunchOf(run.record)) return;
  const directory = join(place.directory, LEARNED_FOLDER);
  const tree = await learnedTree(run, log);
  await refusingFiles(place, async () => {
    await syncTree(run.blobs, tree, { place, directory, isDerived: (path) => [LEARNED_DIFF, REPORT].includes(path) });
    if (tree.size === 0) await rmdir(directory).catch(expecting("ENOENT", "ENOTEMPTY"));
  });
}
