import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { TaskRules } from "../../events/task.ts";
import { readTextFile } from "../base/parsing/text-file.ts";
import { refusal } from "../base/refusal.ts";
import { defaultHarness } from "../harness/base-harness.ts";
import { entryAt, findName, namesIn } from "./entries.ts";
import { findTasks, type TaskFolder } from "./find-tasks.ts";
import { listInputFiles, refuseWithheld, type Withheld } from "./input-files.ts";
import { MAX_REQUEST_BYTES } from "./limits.ts";
import { requestText, type TaskContent, type TaskSource } from "./task-source.ts";
import { readUserRubric } from "./user-rubric.ts";

/** A user's own tasks: `<domain>/<task>/task.md`, with `input/` and `grading/` beside it. */
export function folderSource(directory: string, deliverable: TaskRules["deliverable"]): TaskSource {
  let scanned: ReturnType<typeof scan> | undefined;
  const found = () => {
    scanned ??= scan(directory);
    return scanned;
  };
  async function find(id: string) {
    const { tasks, grading } = await found();
    const task = tasks.get(id);
    if (!task) throw refusal(directory, `has no task "${id}"; check the id`);
    return { task, grading };
  }
  return {
    name: basename(directory),
    rules: { deliverable, answerKeyPaths: ["grading/rubric.yaml", "grading/check"], requiredPhrases: [], guidance: "" },
    defaultHarness: async () => defaultHarness(),
    list: async () => [...(await found()).tasks.values()].map(({ id, domain }) => ({ id, domain })),
    grading: async () => (await found()).grading,
    async rubric({ id }) {
      const { task, grading } = await find(id);
      const folder = findName(task.directory, task.names, "grading");
      return folder ? readUserRubric(folder, await readRequest(task, grading)) : undefined;
    },
    async read({ id }) {
      const { task, grading } = await find(id);
      return { request: await readRequest(task, grading), input: await listInput(task, grading) };
    },
  };
}

async function scan(directory: string) {
  const tasks = existsSync(directory) ? await findTasks(directory) : [];
  if (tasks.length === 0) {
    const problem = existsSync(directory) ? "holds no tasks" : "there is no such folder of tasks";
    throw refusal(directory, `${problem}; add <domain>/<task>/task.md, or name another folder with --tasks`);
  }
  const grading = new Set<string>();
  for (const task of tasks) for (const real of await gradingOf(task)) grading.add(real);
  return { tasks: new Map(tasks.map((task) => [task.id, task])), grading };
}

/** The folder, and its files too, since they may be links to a rubric that is kept elsewhere. */
async function gradingOf({ directory, names }: TaskFolder): Promise<string[]> {
  const path = findName(directory, names, "grading");
  if (!path) return [];
  const keys = (await namesIn(path)).filter((name) => /^(rubric\.ya?ml|check)$/i.test(name));
  const entries = await Promise.all([path, ...keys.map((name) => join(path, name))].map(entryAt));
  return entries.map(({ real }) => real);
}

async function readRequest({ requestFile }: TaskFolder, grading: Withheld): Promise<string> {
  refuseWithheld(await entryAt(requestFile), grading);
  const text = await readTextFile(requestFile, MAX_REQUEST_BYTES);
  if (text.trim() === "") throw refusal(requestFile, "is empty; write the request in it");
  return requestText(text);
}

async function listInput({ directory, names }: TaskFolder, grading: Withheld): Promise<TaskContent["input"]> {
  const input = findName(directory, names, "input");
  if (!input) {
    const misnamed = findName(directory, names, "inputs");
    if (misnamed) throw refusal(misnamed, 'would not reach the solver; rename it to "input"');
    return [];
  }
  if (!(await entryAt(input)).stats.isDirectory()) throw refusal(input, "must be a folder; put the file inside one");
  return listInputFiles(input, "", grading);
}
