import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { refusal } from "../../base/refusal.ts";
import { UserError } from "../../base/user-error.ts";
import { descend, type Entry, entryOf, namesOf } from "../entries.ts";
import { MAX_TASK_FOLDERS, MAX_TASK_NESTING, MAX_TASKS } from "../limits.ts";

export const CONFIG_FILE = "task.toml";

export interface FoundFolder {
  directory: string;
  names: string[];
}

function holds({ names }: FoundFolder, wanted: string): boolean {
  return names.some((name) => name.toLowerCase() === wanted);
}

/** The folders at or under `root` that hold one of these files. None is looked into. */
function* foldersWith(root: string, markers: string[]): Generator<FoundFolder> {
  let folders = 0;
  function* visit(folder: Entry, above: string[]): Generator<FoundFolder> {
    const way = descend(folder, above, MAX_TASK_NESTING);
    if (++folders > MAX_TASK_FOLDERS) throw refusal(root, `holds over ${MAX_TASK_FOLDERS} folders; name a smaller one`);
    const found = { directory: folder.path, names: namesOf(folder.path) };
    if (markers.some((marker) => holds(found, marker))) return yield found;
    for (const name of found.names.filter((name) => !name.startsWith("."))) {
      const entry = entryOf(join(folder.path, name));
      if (entry.stats.isDirectory()) yield* visit(entry, way);
    }
  }
  if (existsSync(root)) yield* visit(entryOf(root), []);
}

export function findHarborFolders(root: string): FoundFolder[] {
  const found = [...foldersWith(root, [CONFIG_FILE])];
  if (found.length > MAX_TASKS) throw refusal(root, `holds over ${MAX_TASKS} tasks; name a smaller folder`);
  const odd = found.find(({ directory }) => /[\p{Cc}\\]/u.test(basename(directory)));
  if (odd) throw refusal(odd.directory, "has a backslash or control character in its name; rename it");
  return found;
}

/** One task.md makes it a folder of the user's own tasks, whatever else lies there. */
export function holdsHarborTasks(root: string): boolean {
  let isHarbor = false;
  try {
    for (const folder of foldersWith(root, [CONFIG_FILE, "task.md"])) {
      if (holds(folder, "task.md")) return false;
      isHarbor = true;
    }
  } catch (error) {
    // Either source meets the same trouble when it is first asked, and names it then.
    if (!(error instanceof UserError)) throw error;
  }
  return isHarbor;
}
