import { existsSync } from "node:fs";
import { basename } from "node:path";
import { refusal } from "../../base/refusal.ts";
import { UserError } from "../../base/user-error.ts";
import { type FoundFolder, topFolder, type WalkedFolder } from "../folder-walk.ts";
import { MAX_TASKS } from "../limits.ts";

export const CONFIG_FILE = "task.toml";

function holds({ names }: FoundFolder, wanted: string): boolean {
  return names.some((name) => name.toLowerCase() === wanted);
}

/** The folders at or under `root` that hold one of these files. None is looked into. */
function* foldersWith(root: string, markers: string[]): Generator<FoundFolder> {
  function* visit(folder: WalkedFolder): Generator<FoundFolder> {
    if (markers.some((marker) => holds(folder, marker))) yield { directory: folder.directory, names: folder.names };
    else for (const inner of folder.subfolders()) yield* visit(inner);
  }
  if (existsSync(root)) yield* visit(topFolder(root));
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
