import { refusal } from "../base/refusal.ts";
import { findName } from "./entries.ts";
import { type FoundFolder, topFolder, type WalkedFolder } from "./folder-walk.ts";
import { MAX_TASKS } from "./limits.ts";
import type { TaskRef } from "./task-source.ts";

export const DEFAULT_DOMAIN = "default";
/** Signs that a folder was meant to be a task. */
const TASK_PART = /^(input|grading|task\.(md.+|txt|markdown))$/i;

export interface TaskFolder extends TaskRef, FoundFolder {
  requestFile: string;
}

export function findTasks(root: string): TaskFolder[] {
  const tasks: TaskFolder[] = [];

  function visit({ directory, names, segments, subfolders }: WalkedFolder): void {
    const requestFile = findName(directory, names, "task.md");
    if (requestFile) {
      if (tasks.length === MAX_TASKS) throw refusal(root, `holds over ${MAX_TASKS} tasks; name a smaller folder`);
      tasks.push({ ...refOf(directory, segments), directory, names, requestFile });
      return;
    }
    const before = tasks.length;
    for (const folder of subfolders()) visit(folder);
    const part = tasks.length === before && names.find((name) => TASK_PART.test(name));
    if (part) throw refusal(directory, `has ${part} but no task.md; write the request in a file of that name`);
  }

  visit(topFolder(root));
  refuseClashes(tasks);
  return tasks;
}

export function refOf(directory: string, segments: string[]): TaskRef {
  const [first, second] = segments;
  if (first === undefined) throw refusal(directory, "is one task; name the folder that holds it as the tasks folder");
  const path = segments.join("/");
  if (/[\p{Cc}\\]/u.test(path)) throw refusal(directory, "has a backslash or control character in its name; rename it");
  return second === undefined
    ? { id: `${DEFAULT_DOMAIN}/${path}`, domain: DEFAULT_DOMAIN }
    : { id: path, domain: first };
}

/** Ids become folders of results, which must stay apart on file systems that ignore letter case. */
export function refuseClashes(tasks: (TaskRef & { directory: string })[], { mayNest = false } = {}): void {
  const owners = new Map<string, { spelling: string; task: (typeof tasks)[number] }>();
  for (const task of tasks) {
    const segments = task.id.split("/");
    for (const spelling of segments.map((_, index) => segments.slice(0, index + 1).join("/"))) {
      const folded = spelling.toUpperCase().toLowerCase();
      const owner = owners.get(folded);
      const ends = [owner?.task.id, task.id].filter((id) => id === spelling).length;
      if (owner && (owner.spelling !== spelling || ends > (mayNest ? 1 : 0))) {
        const but = owner.spelling === spelling ? "" : ", but for letter case";
        throw refusal(task.directory, `shares the name "${spelling}" with ${owner.task.directory}${but}; rename one`);
      }
      owners.set(folded, { spelling, task });
    }
  }
}
