import { closeSync, constants, lstatSync, opendirSync, openSync, readSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Files } from "../base/blobs/folder.ts";
import { ifMissing } from "../base/failures.ts";
import { logFailure } from "../base/logger.ts";
import { MAX_FILE_BYTES, MAX_HARNESS_BYTES, MAX_HARNESS_FILES, MAX_NAME_CHARS } from "./limits.ts";
import { boundProblems, brief } from "./problems.ts";
import { canonicalPath, isSurfaceFile, isSurfaceFolder, SURFACE } from "./surface.ts";

/** Files, folders and junk together. */
const MAX_ENTRIES_VISITED = 1_000;
/** What editors, file managers, git and Python leave behind. */
export const JUNK = /^(?:\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|__pycache__|\.git|\.git(?:keep|ignore|attributes))$/;

export interface HarnessReading {
  /** Only what is safe to store and to show. */
  files: Files;
  problems: string[];
}

interface Walk extends HarnessReading {
  root: string;
  entriesLeft: number;
  bytesLeft: number;
}

/** Reads what an agent left. No link is followed, and a file is opened only after its kind, place and size pass. */
export async function readHarnessFolder(directory: string): Promise<HarnessReading> {
  const { files, problems } = await walkHarnessFolder(directory);
  return { files, problems: boundProblems(problems) };
}

/** The same reading with every problem, for a caller that adds its own before bounding them. */
export async function walkHarnessFolder(root: string): Promise<HarnessReading> {
  const files: Files = new Map();
  const problems: string[] = [];
  const statOf = async (path: string) => lstatSync(path);
  // An agent can take away our right to look, which must reject its edit and not fail the worker.
  const unseen = logFailure("debug", "cannot look at a harness folder");
  const [parent, folder] = await Promise.all(
    [dirname(root), root].map((path) => statOf(path).catch(ifMissing).catch(unseen)),
  );
  if (parent?.isSymbolicLink() || folder?.isSymbolicLink()) {
    problems.push("the harness folder, or the folder that holds it, is a link; make it a real folder");
  } else if (!folder?.isDirectory()) {
    problems.push("the harness folder is missing; edit its files in place and leave the folder where it is");
  } else {
    await visitFolder(
      { root, files, problems, entriesLeft: MAX_ENTRIES_VISITED, bytesLeft: MAX_HARNESS_BYTES },
      "",
    ).catch((error) => problems.push(`the harness folder ${unreadable(error)}`));
  }
  return { files, problems };
}

async function visitFolder(walk: Walk, folder: string): Promise<void> {
  const names = listUpTo(join(walk.root, folder), walk.entriesLeft);
  if (!names) {
    walk.problems.push(`${folder || "."}/: too many entries; a harness holds at most ${MAX_HARNESS_FILES} files`);
    return;
  }
  walk.entriesLeft -= names.length;
  for (const name of names.filter((name) => !JUNK.test(name))) {
    const path = folder ? `${folder}/${name}` : name;
    const problem = await visitEntry(walk, path).catch(unreadable);
    if (problem) walk.problems.push(`${brief(path)}: ${problem}`);
  }
}

/** Files come first, so that a crowded folder cannot push out the always-on text. Undefined when there are too many. */
function listUpTo(directory: string, maxEntries: number): string[] | undefined {
  const files: string[] = [];
  const folders: string[] = [];
  const listing = opendirSync(directory);
  try {
    for (let entry = listing.readSync(); entry; entry = listing.readSync()) {
      if (files.length + folders.length === maxEntries) return undefined;
      (entry.isDirectory() ? folders : files).push(entry.name);
    }
  } finally {
    listing.closeSync();
  }
  return [...files.sort(), ...folders.sort()];
}

/** Returns why the entry is refused, if it is. */
async function visitEntry(walk: Walk, pathOnDisk: string): Promise<string | undefined> {
  const source = join(walk.root, pathOnDisk);
  const path = canonicalPath(pathOnDisk);
  const entry = lstatSync(source);
  if (entry.isSymbolicLink()) return "is a link; put a real copy in its place";
  if (entry.isDirectory()) {
    if (isSurfaceFolder(path)) await visitFolder(walk, pathOnDisk);
    else if (!listUpTo(source, 0)) return offSurface(path, isSurfaceFolder);
    return undefined;
  }
  if (!entry.isFile()) return "is not a regular file; remove it";
  if (!isSurfaceFile(path)) return offSurface(path, isSurfaceFile);
  if (walk.files.has(path)) return "differs from another file only in letter case; keep one of them";
  if (entry.size > MAX_FILE_BYTES) return `is ${entry.size} bytes; shorten it to at most ${MAX_FILE_BYTES}`;
  if (entry.size > walk.bytesLeft) return `takes the harness past ${MAX_HARNESS_BYTES} bytes; remove or shorten files`;
  if (walk.files.size === MAX_HARNESS_FILES) return `takes the harness past ${MAX_HARNESS_FILES} files; remove some`;
  walk.bytesLeft -= entry.size;
  walk.files.set(path, readUpTo(source, entry.size));
  return undefined;
}

/** The flags and the size hold even if the file was swapped since it was checked. */
function readUpTo(source: string, size: number): Uint8Array {
  const [file, bytes] = [
    openSync(source, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK),
    Buffer.alloc(size),
  ];
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, size, 0));
  } finally {
    closeSync(file);
  }
}

function offSurface(path: string, fits: (path: string) => boolean): string {
  const wellNamed = path.replace(/[^/]+$/, (name) => name.replace(/^[^.]+/, "name").toLowerCase());
  return fits(wellNamed)
    ? `rename it with at most ${MAX_NAME_CHARS} lower-case letters, digits, - and _`
    : `is not part of a harness; remove it, or move its content into one of ${SURFACE.join(", ")}`;
}

/** The system's own message holds an absolute path, which differs from one attempt to the next. */
function unreadable(error: NodeJS.ErrnoException): string {
  return `cannot be read (${error.code}); check its name and permissions`;
}
