import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { onFile, refusal } from "../base/refusal.ts";

/** What systems, editors and tools leave in a folder by themselves. */
const JUNK = /^(\.DS_Store|\._.*|__MACOSX|Thumbs\.db|desktop\.ini|\.git|node_modules|__pycache__|~\$.*|\.~lock\..*#)$/i;

/** A file or folder, with links followed. */
export interface Entry {
  /** As the user knows it. */
  path: string;
  /** Where it really is. */
  real: string;
  stats: Stats;
}

export function entryOf(path: string): Entry {
  return onFile(path, () => ({ path, real: realpathSync.native(path), stats: statSync(path) }));
}

export function namesOf(directory: string): string[] {
  const names = onFile(directory, () => readdirSync(directory));
  return names.filter((name) => !JUNK.test(name)).sort();
}

/** Finds a lower-case name in whatever letter case it was saved. */
export function findName(directory: string, names: string[], wanted: string): string | undefined {
  const [found, second] = names.filter((name) => name.toLowerCase() === wanted);
  if (second) throw refusal(directory, `holds both ${found} and ${second}; keep one`);
  return found && join(directory, found);
}

/** The real paths of the folders on the way down to this one, itself included. */
export function descend(folder: Entry, above: string[], maxNesting: number): string[] {
  if (above.includes(folder.real)) throw refusal(folder.path, "links to a folder that holds it; remove the link");
  if (above.length > maxNesting) throw refusal(folder.path, `is more than ${maxNesting} folders deep; move it up`);
  return [...above, folder.real];
}
