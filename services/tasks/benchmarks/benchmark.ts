import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { TaskRules } from "../../../events/task.ts";
import { refusal } from "../../base/refusal.ts";
import { UserError } from "../../base/user-error.ts";
import { filesOf } from "../../harness/texts.ts";
import { descend, type Entry, entryAt, findName, namesIn } from "../entries.ts";
import { refOf, refuseClashes } from "../find-tasks.ts";
import type { Withheld } from "../input-files.ts";
import { MAX_TASK_FOLDERS, MAX_TASK_NESTING } from "../limits.ts";
import type { TaskContent, TaskRef, TaskRubric, TaskSource } from "../task-source.ts";
import type { BenchName } from "./defaults.ts";
import { readDownloadRecord } from "./download-record.ts";

export interface BenchTask extends TaskRef {
  directory: string;
  names: string[];
}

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
  read(task: BenchTask, withheld: Withheld): Promise<TaskContent>;
  rubric(task: BenchTask): Promise<TaskRubric | undefined>;
}

export function benchmarkSource(benchmark: Benchmark, root: string): TaskSource {
  let scanned: ReturnType<typeof scan> | undefined;
  const found = () => {
    scanned ??= scan(benchmark, root);
    return scanned;
  };
  async function find(id: string): Promise<BenchTask> {
    const task = (await found()).tasks.get(id);
    if (!task) throw refusal(root, `has no task "${id}"; check the id`);
    return task;
  }
  return {
    name: benchmark.name,
    rules: benchmark.rules,
    defaultHarness: async () => filesOf([["system.md", benchmark.systemPrompt]]),
    list: async () => [...(await found()).tasks.values()].map(({ id, domain }) => ({ id, domain })),
    grading: async () => (await found()).grading,
    read: async ({ id }) => benchmark.read(await find(id), (await found()).grading),
    rubric: async ({ id }) => benchmark.rubric(await find(id)),
    benchmark: async () => ({ name: benchmark.name, revision: await revisionOf(benchmark, (await found()).folder) }),
  };
}

/** `setup` leaves its record in the benchmark's root, and the original's code in the folder of tasks. */
async function revisionOf({ taskFolders }: Benchmark, folder: string): Promise<string | null> {
  const real = await realpath(folder);
  const roots = taskFolders.filter((path) => real.endsWith(`/${path}`)).map((path) => real.slice(0, -path.length));
  for (const directory of [real, ...roots]) {
    const record = await readDownloadRecord(directory);
    if (record) return record.revision;
  }
  return null;
}

/** A rubric with a problem. It cannot grade, but its text is kept so that leaks of it are still found. */
export function brokenRubric(error: unknown, { directory }: BenchTask, source: string): TaskRubric {
  if (!(error instanceof UserError)) throw error;
  const problem = error.message.replace(`${directory}/`, "");
  return { description: "", criteria: [], problem, otherLines: source.split("\n") };
}

async function scan(benchmark: Benchmark, root: string) {
  const { name, title, taskFolders, marker, hidden } = benchmark;
  const folder = [...taskFolders.map((path) => join(root, path)), root].find(existsSync);
  const tasks = folder ? await findBenchTasks(benchmark, folder) : [];
  if (!folder || tasks.length === 0) {
    const problem = folder ? `holds no ${title} tasks (<domain>/<task>/${marker})` : "there is no such folder";
    throw refusal(root, `${problem}; run "harness2 setup ${name}", or name a copy of ${title} with --tasks`);
  }
  const grading = new Set<string>();
  for (const { directory, names } of tasks) {
    for (const path of hidden.flatMap((name) => findName(directory, names, name) ?? [])) {
      grading.add((await entryAt(path)).real);
    }
  }
  return { tasks: new Map(tasks.map((task) => [task.id, task])), grading, folder };
}

async function findBenchTasks({ marker, inputFolder, hidden, maxDepth }: Benchmark, root: string) {
  const tasks: BenchTask[] = [];
  const ownParts = new Set([inputFolder, ...hidden]);
  let folders = 0;

  async function visit(folder: Entry, segments: string[], above: string[]): Promise<void> {
    const way = descend(folder, above, MAX_TASK_NESTING);
    if (++folders > MAX_TASK_FOLDERS) throw refusal(root, `holds over ${MAX_TASK_FOLDERS} folders; name a smaller one`);
    const names = await namesIn(folder.path);
    const isTask = findName(folder.path, names, marker) !== undefined;
    // Taken as it is, such a folder would give other ids and domains than the benchmark's.
    if (isTask && segments.length < 2) {
      const what = segments.length === 0 ? "is one task" : `holds the task ${segments[0]} outside any domain`;
      throw refusal(root, `${what}; give --tasks the whole benchmark, and choose with --only-domains or --only-tasks`);
    }
    if (isTask) tasks.push({ ...refOf(folder.path, segments), directory: folder.path, names });
    if (segments.length >= maxDepth) return;
    for (const name of names) {
      if (name.startsWith(".") || (isTask && ownParts.has(name.toLowerCase()))) continue;
      const entry = await entryAt(join(folder.path, name));
      if (entry.stats.isDirectory()) await visit(entry, [...segments, name.normalize()], way);
    }
  }

  await visit(await entryAt(root), [], []);
  refuseClashes(tasks, { mayNest: true });
  return tasks;
}
