import { join } from "node:path";
import type { Library } from "../../../events/refine/library.ts";
import type { PinnedTask } from "../../../events/task.ts";
import type { CheckedBlobs } from "../../base/blobs/blobs.ts";
import type { FileTree } from "../../base/blobs/file-tree.ts";
import { mapAtMost } from "../../base/concurrency.ts";
import { refuseFile } from "../../base/refusal.ts";
import { standingPass } from "../../projections/changes.ts";
import { lessonsOf } from "../../projections/refine/library.ts";
import { isRefined } from "../../projections/refine/record.ts";
import type { RunRecord } from "../../projections/run-record.ts";
import type { Scope } from "../../projections/scope.ts";
import { summarizeTask } from "../../projections/summary.ts";
import { libraryTree } from "../../roles/evidence/library-folder.ts";
import type { ResultsPlace } from "./results-place.ts";
import { rolloutsTree } from "./rollouts.ts";
import { syncTree } from "./sync.ts";

const TASKS_AT_ONCE = 8;
/** Left out of a task's summary, so that the file's bytes depend on neither the launch nor the release that wrote it. */
const NOT_WRITTEN = ["reused", "errorCodes", "staleCodes", "nextSteps", "notes"];
const LIBRARY_TEXT = /^(?!.*\/harness\/).+\/(lesson|INDEX(-\d+)?)\.md$/;

export interface RunContents {
  record: RunRecord;
  scope: Scope;
  blobs: CheckedBlobs;
  /** Every rollout is written, although the launch did not ask for that. */
  keepRollouts?: boolean;
}

export function taskTree({ record, scope }: RunContents, task: PinnedTask): FileTree {
  const summary = Object.fromEntries(
    Object.entries(summarizeTask(record, scope, task)).filter(([name]) => !NOT_WRITTEN.includes(name)),
  );
  // A stored run must replay to the very files that its release wrote.
  const text = JSON.stringify(summary, (name, value) => (name === "assumedUsd" ? undefined : value), 2);
  const tree: FileTree = new Map([["summary.json", { text: `${text}\n` }]]);
  const pass = standingPass(record, scope, task);
  for (const [path, folder] of (pass && scope.method.projection.deliverables?.(pass)) ?? []) tree.set(path, { folder });
  return tree;
}

export async function librariesTree(run: RunContents): Promise<FileTree> {
  if (!isRefined(run)) return new Map();
  const { record, scope, blobs } = run;
  const libraries = new Map<string, Library>();
  for (const { mode, domain, task, entry, retired } of lessonsOf(record, scope.tasks)) {
    const library = libraries.get(`${mode}/${domain}`) ?? [];
    if (!retired) library.push({ task, entry });
    libraries.set(`${mode}/${domain}`, library);
  }
  const tree: FileTree = new Map();
  for (const [folder, library] of libraries) {
    for (const [path, part] of await libraryTree(blobs, library)) tree.set(`${folder}/${path}`, part);
  }
  return tree;
}

export function writeTaskResults(run: RunContents, task: PinnedTask, place: ResultsPlace): Promise<void> {
  // In LAB one task may lie inside another.
  const spares = (path: string) => run.scope.tasks.some(({ id }) => `${id}/`.startsWith(`${task.id}/${path}/`));
  const directory = join(place.directory, "tasks", task.id);
  const isDerived = (path: string) => path === "summary.json";
  const { record, scope, keepRollouts } = run;
  const rollouts = keepRollouts || scope.pins.keepRollouts ? rolloutsTree(standingPass(record, scope, task)) : [];
  return syncTree(run.blobs, new Map([...taskTree(run, task), ...rollouts]), { place, directory, isDerived, spares });
}

export async function writeLibraries(run: RunContents, place: ResultsPlace): Promise<void> {
  const directory = join(place.directory, "library");
  const isDerived = (path: string) => LIBRARY_TEXT.test(path);
  await syncTree(run.blobs, await librariesTree(run), { place, directory, isDerived });
}

/** The results folder is a projection: the same log gives the same bytes. Only `tasks/` and `library/` are touched. */
export function saveResults(run: RunContents, place: ResultsPlace): Promise<void> {
  return refusingFiles(place, async () => {
    await mapAtMost(TASKS_AT_ONCE, run.scope.tasks, (task) => writeTaskResults(run, task, place));
    await writeLibraries(run, place);
  });
}

/** Tells of a file that cannot be written as of bad input. */
export async function refusingFiles(place: ResultsPlace, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (error) {
    const fault = error as NodeJS.ErrnoException;
    if (fault.syscall) refuseFile(fault.path ?? place.directory)(fault);
    throw error;
  }
}
