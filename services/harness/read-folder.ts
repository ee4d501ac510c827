import { closeSync, lstatSync, opendirSync, openSync, readSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Files } from "../base/blobs/folder.ts";
import { SAFE_OPEN } from "../base/disk.ts";
import { ifMissing } from "../base/failures.ts";
import { logFailure } from "../base/logger.ts";
import * as limits from "./limits.ts";
import { originOf } from "./origin.ts";
import { boundProblems, briefly } from "./problems.ts";
import {
  canonicalPath,
  isProjectText,
  isSurfaceFile,
  isSurfaceFolder,
  ORIGIN_PATH,
  PROJECT_FOLDER,
  SURFACE,
} from "./surface.ts";

/** Folders and junk are visited too. */
const ENTRIES_PER_FILE = 5;
/** What editors, file managers, git and Python leave behind. */
export const LITTER = /^(?:\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|__pycache__|\.git)$/;
export const SECRETS =
  /(?:^|\/)(?:\.env(?:rc|\.[^/]*)?|[^/]+\.env|\.npmrc|\.netrc|\.credentials\.json|\.codex\/auth\.json|\.gemini\/(?:oauth_creds|google_accounts|(?:mcp|a2a)-oauth-tokens|gemini-credentials)\.json|id_(?:rsa|ecdsa|ed25519))(?:\/|$)/i;
const OF_A_PROJECT = /^(?:(?:skills|subagents|scripts|project)(?:\/|$)|origin\.json$)/;
const GIT_FILE = /^\.git(?:keep|ignore|attributes)$/;
const NOT_FOR_PROJECT =
  "cannot be added: under project/ only rules, slash commands and nested instruction files can; put a program in scripts/";

export interface HarnessReading {
  /** Only what is safe to store and to show. */
  files: Files;
  problems: string[];
}

/** What a folder may hold besides the files of `start`, which may have any name and size. */
export interface Allowance {
  start: Files;
  maxFiles: number;
  maxBytes: number;
  maxFileBytes: number;
  /** It is a stored harness, whose files may have the names that their project gave them. */
  takesAnyName?: boolean;
  /** The harness's names for files that the folder calls otherwise. */
  renamed?: Record<string, string>;
  /** Given each entry that is no part of a harness, which is then no problem. */
  onStray?(path: string): void;
}

export const OWN_HARNESS: Allowance = {
  start: new Map(),
  maxFiles: limits.MAX_OWN_HARNESS_FILES,
  maxBytes: limits.MAX_OWN_HARNESS_BYTES,
  maxFileBytes: limits.MAX_OWN_HARNESS_BYTES,
};

export function editOf(start: Files): Allowance {
  const { MAX_HARNESS_FILES: maxFiles, MAX_HARNESS_BYTES: maxBytes, MAX_FILE_BYTES: maxFileBytes } = limits;
  return { start, maxFiles, maxBytes, maxFileBytes };
}

interface Walk extends HarnessReading, Allowance {
  root: string;
  /** The files of `start`, and the folders that lead to them. */
  known: Set<string>;
  entriesLeft: number;
  addedFiles: number;
  addedBytes: number;
}

/** Reads a copy of a stored harness. */
export async function readHarnessFolder(directory: string): Promise<HarnessReading> {
  // Edits may have taken it past the limits for a user's own.
  const unbounded = { maxFiles: Infinity, maxBytes: Infinity };
  const { files, problems } = await walkHarnessFolder(directory, { ...OWN_HARNESS, ...unbounded, takesAnyName: true });
  return { files, problems: boundProblems(problems) };
}

/** No link is followed, and a file is opened only after its kind, place and size pass. Every problem is given. */
export async function walkHarnessFolder(root: string, allowance: Allowance): Promise<HarnessReading> {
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
    const known = new Set([...allowance.start.keys()].flatMap(withFolders));
    const entriesLeft = ENTRIES_PER_FILE * (allowance.maxFiles + known.size);
    const walk = { ...allowance, root, files, problems, known, entriesLeft, addedFiles: 0, addedBytes: 0 };
    await visitFolder(walk, "").catch((error) => problems.push(`the harness folder ${unreadable(error)}`));
  }
  return { files, problems };
}

function withFolders(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}

async function visitFolder(walk: Walk, folder: string): Promise<void> {
  const names = listUpTo(join(walk.root, folder), walk.entriesLeft);
  if (!names) {
    walk.problems.push(`${folder || "."}/: too many entries; a harness holds at most ${walk.maxFiles} files`);
    return;
  }
  walk.entriesLeft -= names.length;
  for (const name of names.filter((name) => !LITTER.test(name))) {
    const path = folder ? `${folder}/${name}` : name;
    if (GIT_FILE.test(name) && !(folder && walk.takesAnyName) && !walk.known.has(path)) continue;
    const problem = await visitEntry(walk, path).catch(unreadable);
    if (problem) walk.problems.push(`${briefly(path)}: ${problem}`);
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
  const isAnyName = walk.takesAnyName && OF_A_PROJECT.test(pathOnDisk) && !SECRETS.test(pathOnDisk);
  const isKnown = isAnyName || walk.known.has(pathOnDisk);
  const canonical = isKnown ? pathOnDisk : canonicalPath(pathOnDisk);
  const layout = !isKnown && canonical.startsWith(PROJECT_FOLDER) ? originOf(walk.start)?.layout : undefined;
  // Editors are told to call a folder's instructions AGENTS.md, and a reworded prompt would redo stored runs' calls.
  const forGemini = layout === "gemini" ? canonical.replace(/\/AGENTS\.md$/, "/GEMINI.md") : canonical;
  if (forGemini !== canonical && walk.start.has(forGemini))
    return `is not loaded; put its text in ${briefly(forGemini)}`;
  const path = new Map(Object.entries(walk.renamed ?? {})).get(canonical) ?? forGemini;
  const isInProject = walk.start.has(ORIGIN_PATH) && `${path}/`.startsWith(PROJECT_FOLDER);
  // A user's skill may have a name that a new one may not, and still gain files.
  const judged = path.replace(/^skills\/[^/]+/, (folder) => (walk.known.has(folder) ? "skills/name" : folder));
  const entry = lstatSync(source);
  if (walk.onStray && !isSurfaceFolder(path) && !isSurfaceFile(path)) return void walk.onStray(pathOnDisk);
  if (entry.isSymbolicLink()) return "is a link; put a real copy in its place";
  if (entry.isDirectory()) {
    if (isKnown || isInProject || isSurfaceFolder(judged)) await visitFolder(walk, pathOnDisk);
    else if (!listUpTo(source, 0)) return offSurface(path, isSurfaceFolder);
    return undefined;
  }
  if (!entry.isFile()) return "is not a regular file; remove it";
  if (!isAnyName && !walk.start.has(path)) {
    if (isInProject && !isProjectText(path, layout)) return NOT_FOR_PROJECT;
    if (!isInProject && !isSurfaceFile(judged)) return offSurface(path, isSurfaceFile);
  }
  if (walk.files.has(path)) return "differs from another file only in letter case; keep one of them";
  const problem = takeRoom(walk, entry.size, walk.start.get(path)?.length);
  if (!problem) walk.files.set(path, readUpTo(source, entry.size));
  return problem;
}

/** Counts a file against the allowance, or says why it does not fit. */
function takeRoom(walk: Walk, size: number, sizeAtStart: number | undefined): string | undefined {
  const { maxFiles, maxBytes, maxFileBytes } = walk;
  const ofEdit = walk.start.size > 0 ? " more than it had" : "";
  const growth = Math.max(0, size - (sizeAtStart ?? 0));
  if (growth > maxFileBytes) return `is ${size} bytes; shorten it to at most ${maxFileBytes + (sizeAtStart ?? 0)}`;
  if (walk.addedBytes + growth > maxBytes)
    return `takes the harness past ${maxBytes} bytes${ofEdit}; remove or shorten files`;
  if (sizeAtStart === undefined) {
    if (walk.addedFiles === maxFiles) return `takes the harness past ${maxFiles} files${ofEdit}; remove some`;
    walk.addedFiles += 1;
  }
  walk.addedBytes += growth;
  return undefined;
}

/** The flags and the size hold even if the file was swapped since it was checked. */
function readUpTo(source: string, size: number): Uint8Array {
  const file = openSync(source, SAFE_OPEN);
  const bytes = Buffer.alloc(size);
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, size, 0));
  } finally {
    closeSync(file);
  }
}

function offSurface(path: string, fits: (path: string) => boolean): string {
  const wellNamed = path.replace(/[^/]+$/, (name) => name.replace(/^[^.]+/, "name").toLowerCase());
  return fits(wellNamed)
    ? `rename it with at most ${limits.MAX_NAME_CHARS} lower-case letters, digits, - and _`
    : `is not part of a harness; remove it, or move its content into one of ${SURFACE.join(", ")}`;
}

/** The system's own message holds an absolute path, which differs from one attempt to the next. */
function unreadable(error: NodeJS.ErrnoException): string {
  return `cannot be read (${error.code}); check its name and permissions`;
}
