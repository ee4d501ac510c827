import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { TaskRules } from "../../../events/task.ts";
import { refusal } from "../../base/refusal.ts";
import { filesOf } from "../../harness/texts.ts";
import { catalogue } from "../catalogue.ts";
import { entryOf, findName } from "../entries.ts";
import { refOf, refuseClashes } from "../find-tasks.ts";
import { type FoundFolder, topFolder, type WalkedFolder } from "../folder-walk.ts";
import type { Withheld } from "../input-files.ts";
import type { TaskContent, TaskRef, TaskRubric, TaskSource } from "../task-source.ts";
import type { BenchName } from "./defaults.ts";
import { readDownloadRecord } from "./download-record.ts";

export type BenchTask = TaskRef & FoundFolder;

/** A public benchmark in its own layout. Names of files are in lower case, and found in any. */
export interface Benchmark {
  name: BenchName;
  title: string;
  rules: TaskRules;
  systemPrompt: string;
  /** Where the domains may lie under the folder that the user names. The first that exists is taken. */
  taskFolders: string[];
  /** A folder that holds this is a task. */
  marker: string;
  /** The folder of a task that its solver is given. */
  inputFolder: string;
  /** What in a task's folder no agent may see. */
  hidden: string[];
  /** How many folders down a task may lie, its domain and its own included. */
  maxDepth: number;
  read(task: BenchTask, withheld: Withheld): TaskContent;
  rubric(task: BenchTask): TaskRubric | undefined;
}

export function benchmarkSource(benchmark: Benchmark, root: string): TaskSource {
  const { found, find, list, grading } = catalogue(root, () => scan(benchmark, root));
  return {
    name: benchmark.name,
    rules: benchmark.rules,
    defaultHarness: async () => filesOf([["system.md", benchmark.systemPrompt]]),
    list,
    grading,
    read: async ({ id }) => benchmark.read(find(id), found().grading),
    rubric: async ({ id }) => benchmark.rubric(find(id)),
    benchmark: async () => ({ name: benchmark.name, revision: revisionOf(benchmark, found().folder) }),
  };
}

/** `setup` leaves its record in the benchmark's root, and the original's code in the folder of tasks. */
function revisionOf({ taskFolders }: Benchmark, folder: string): string | null {
  const real = realpathSync.native(folder);
  const roots = taskFolders.filter((path) => real.endsWith(`/${path}`)).map((path) => real.slice(0, -path.length));
  for (const directory of [real, ...roots]) {
    const record = readDownloadRecord(directory);
    if (record) return record.revision;
  }
  return null;
}

function scan(benchmark: Benchmark, root: string) {
  const { name, title, taskFolders, marker, hidden } = benchmark;
  const folder = [...taskFolders.map((path) => join(root, path)), root].find(existsSync);
  const tasks = folder ? findBenchTasks(benchmark, folder) : [];
  if (!folder || tasks.length === 0) {
    const problem = folder ? `holds no ${title} tasks (<domain>/<task>/${marker})` : "there is no such folder";
    throw refusal(root, `${problem}; run "harness2 setup ${name}", or name a copy of ${title} with --tasks`);
  }
  const paths = tasks.flatMap(({ directory, names }) =>
    hidden.flatMap((name) => findName(directory, names, name) ?? []),
  );
  return { tasks, grading: new Set(paths.map((path) => entryOf(path).real)), folder };
}

function findBenchTasks({ marker, inputFolder, hidden, maxDepth }: Benchmark, root: string) {
  const tasks: BenchTask[] = [];
  const ownParts = new Set([inputFolder, ...hidden]);

  function visit({ directory, names, segments, subfolders }: WalkedFolder): void {
    const isTask = findName(directory, names, marker) !== undefined;
    // Taken as it is, such a folder would give other ids and domains than the benchmark's.
    if (isTask && segments.length < 2) {
      const what = segments.length === 0 ? "is one task" : `holds the task ${segments[0]} outside any domain`;
      throw refusal(root, `${what}; give --tasks the whole benchmark, and choose with --only-domains or --only-tasks`);
    }
    if (isTask) tasks.push({ ...refOf(directory, segments), directory, names });
    if (segments.length >= maxDepth) return;
    for (const folder of subfolders(names.filter((name) => !(isTask && ownParts.has(name.toLowerCase())))))
      visit(folder);
  }

  visit(topFolder(root));
  refuseClashes(tasks, { mayNest: true });
  return tasks;
}
