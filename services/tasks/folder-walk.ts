import { join } from "node:path";
import { refusal } from "../base/refusal.ts";
import { descend, type Entry, entryOf, namesOf } from "./entries.ts";
import { MAX_TASK_FOLDERS, MAX_TASK_NESTING } from "./limits.ts";

export interface FoundFolder {
  directory: string;
  names: string[];
}

export interface WalkedFolder extends FoundFolder {
  /** The names that lead to it from the top, normalized. */
  segments: string[];
  /** Those that are not hidden. Each is read only when its turn comes. */
  subfolders(among?: string[]): Generator<WalkedFolder>;
}

/** The start of a search for tasks. The limits on depth and on folders hold for the whole search. */
export function topFolder(root: string): WalkedFolder {
  let folders = 0;
  function open(folder: Entry, segments: string[], above: string[]): WalkedFolder {
    const way = descend(folder, above, MAX_TASK_NESTING);
    if (++folders > MAX_TASK_FOLDERS) throw refusal(root, `holds over ${MAX_TASK_FOLDERS} folders; name a smaller one`);
    const names = namesOf(folder.path);
    function* subfolders(among = names) {
      for (const name of among.filter((name) => !name.startsWith("."))) {
        const entry = entryOf(join(folder.path, name));
        if (entry.stats.isDirectory()) yield open(entry, [...segments, name.normalize()], way);
      }
    }
    return { directory: folder.path, names, segments, subfolders };
  }
  return open(entryOf(root), [], []);
}
