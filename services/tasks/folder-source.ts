import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { TaskRules } from "../../events/task.ts";
import { refusal } from "../base/refusal.ts";
import { defaultHarness } from "../harness/base-harness.ts";
import { catalogue } from "./catalogue.ts";
import { entryOf, findName, namesOf } from "./entries.ts";
import { findTasks, type TaskFolder } from "./find-tasks.ts";
import { listInputFiles, readRequestFile, type Withheld } from "./input-files.ts";
import { requestText, type TaskContent, type TaskSource } from "./task-source.ts";
import { readUserRubric } from "./user-rubric.ts";

/** A user's own tasks: `<domain>/<task>/task.md`, with `input/` and `grading/` beside it. */
export function folderSource(directory: string, deliverable: TaskRules["deliverable"]): TaskSource {
  const { found, find, list, grading } = catalogue(directory, () => scan(directory));
  return {
    name: basename(directory),
    rules: { deliverable, answerKeyPaths: ["grading/rubric.yaml", "grading/check"], requiredPhrases: [], guidance: "" },
    defaultHarness: async () => defaultHarness(),
    list,
    grading,
    async rubric({ id }) {
      const task = find(id);
      const folder = findName(task.directory, task.names, "grading");
      return folder ? readUserRubric(folder, readRequest(task, found().grading)) : undefined;
    },
    async read({ id }) {
      return { request: readRequest(find(id), found().grading), input: listInput(find(id), found().grading) };
    },
  };
}

function scan(directory: string) {
  const tasks = existsSync(directory) ? findTasks(directory) : [];
  if (tasks.length === 0) {
    const problem = existsSync(directory) ? "holds no tasks" : "there is no such folder of tasks";
    throw refusal(directory, `${problem}; add <domain>/<task>/task.md, or name another folder with --tasks`);
  }
  return { tasks, grading: new Set(tasks.flatMap(gradingOf)) };
}

/** The folder, and its files too, since they may be links to a rubric that is kept elsewhere. */
function gradingOf({ directory, names }: TaskFolder): string[] {
  const path = findName(directory, names, "grading");
  if (!path) return [];
  const keys = namesOf(path).filter((name) => /^(rubric\.ya?ml|check)$/i.test(name));
  return [path, ...keys.map((name) => join(path, name))].map((each) => entryOf(each).real);
}

function readRequest({ requestFile }: TaskFolder, grading: Withheld): string {
  const text = readRequestFile(requestFile, grading);
  if (text.trim() === "") throw refusal(requestFile, "is empty; write the request in it");
  return requestText(text);
}

function listInput({ directory, names }: TaskFolder, grading: Withheld): TaskContent["input"] {
  const input = findName(directory, names, "input");
  if (!input) {
    const misnamed = findName(directory, names, "inputs");
    if (misnamed) throw refusal(misnamed, 'would not reach the solver; rename it to "input"');
    return [];
  }
  if (!entryOf(input).stats.isDirectory()) throw refusal(input, "must be a folder; put the file inside one");
  return listInputFiles(input, "", grading);
}
