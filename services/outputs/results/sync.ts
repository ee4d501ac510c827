import { randomUUID } from "node:crypto";
import {
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { rm, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Digest, digestOfBytes } from "../../../events/digest.ts";
import type { Blobs, CheckedBlobs, ReadableBlobs } from "../../base/blobs/blobs.ts";
import { digestOfFile } from "../../base/blobs/digests.ts";
import { getManifest, type Manifest, writeStoredFile } from "../../base/blobs/folder.ts";
import { mapAtMost } from "../../base/concurrency.ts";
import { expecting, ifMissing } from "../../base/failures.ts";
import type { ResultsPlace } from "./results-place.ts";

const FILES_AT_ONCE = 8;

/** What a folder of results should hold, by path: texts of ours, stored folders and single stored files. */
export type ResultsTree = Map<string, { text: string } | { folder: Digest } | { file: Digest }>;

type WantedFile = Manifest[number] & { text?: string };

/** Only a manifest has a stored file's size. Without one it is taken to be large, and so is streamed. */
const UNKNOWN_SIZE = Number.POSITIVE_INFINITY;

export async function filesOf(blobs: Blobs, tree: ResultsTree): Promise<WantedFile[]> {
  const parts = await mapAtMost(FILES_AT_ONCE, [...tree], async ([path, part]): Promise<WantedFile[]> => {
    if ("folder" in part) {
      return (await getManifest(blobs, part.folder)).map((file) => ({ ...file, path: `${path}/${file.path}` }));
    }
    if ("file" in part) return [{ path, digest: part.file, size: UNKNOWN_SIZE, executable: false }];
    const { text } = part;
    return [{ path, text, digest: digestOfBytes(text), size: Buffer.byteLength(text), executable: false }];
  });
  return parts.flat();
}

/** Every folder on the way to one of these relative paths. */
export function foldersAbove(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) for (let above = dirname(path); above !== "."; above = dirname(above)) folders.add(above);
  return folders;
}

function entriesOf(folder: string): Dirent[] {
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder, { withFileTypes: true }) : [];
}

/** One folder of the results, and what may be done with the files that are in it already. */
export interface Target {
  place: ResultsPlace;
  directory: string;
  /** Whether a file is made from the log, and so is in no blob. */
  isDerived(path: string): boolean;
  /** Whether a folder that is not in the tree belongs to another. */
  spares?(path: string): boolean;
}

/** Whether nothing is lost with this file. A user may have put it here, or changed it, while the run was live. */
async function isReplaceable(blobs: ReadableBlobs, { directory, isDerived }: Target, path: string): Promise<boolean> {
  if (isDerived(path) || basename(path) === ".DS_Store") return true;
  const file = await digestOfFile(join(directory, path)).catch(ifMissing);
  return !file || blobs.check(file.digest);
}

/** Clears away all that is not wanted, links included, so that nothing is ever written through one. */
async function prune(blobs: ReadableBlobs, target: Target, folder: string, files: Set<string>, folders: Set<string>) {
  for (const entry of entriesOf(join(target.directory, folder))) {
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    const full = join(target.directory, path);
    if (entry.isDirectory()) {
      if (!folders.has(path) && target.spares?.(path)) continue;
      await prune(blobs, target, path, files, folders);
      if (!folders.has(path)) await rmdir(full).catch(expecting("ENOENT", "ENOTEMPTY"));
    } else if (!entry.isFile() || !files.has(path)) {
      if (entry.isFile() && (await isReplaceable(blobs, target, path))) await rm(full, { force: true });
      else target.place.keepAside(full);
    }
  }
}

async function isInPlace(file: WantedFile, full: string): Promise<boolean> {
  const stats = lstatSync(full, { throwIfNoEntry: false });
  if (!stats || ![stats.size, UNKNOWN_SIZE].includes(file.size)) return false;
  return (await digestOfFile(full)).digest === file.digest;
}

/**
 * Makes a folder hold exactly the tree, and leaves alone what is right already. A file is written at the top of the
 * results and then moved, so that a reader never sees half of one and two writers do not disturb each other.
 */
export async function syncTree(blobs: CheckedBlobs, tree: ResultsTree, target: Target): Promise<void> {
  const files = await filesOf(blobs, tree);
  const paths = new Set(files.map(({ path }) => path));
  await prune(blobs, target, "", paths, foldersAbove(paths));
  await mapAtMost(FILES_AT_ONCE, files, async (file) => {
    const full = join(target.directory, file.path);
    if (await isInPlace(file, full)) return;
    const draft = join(target.place.directory, `.${randomUUID()}.part`);
    mkdirSync(dirname(full), { recursive: true });
    try {
      if (file.text === undefined) await writeStoredFile(blobs, file, draft);
      else writeFileSync(draft, file.text);
      if (existsSync(full) && !(await isReplaceable(blobs, target, file.path))) target.place.keepAside(full);
      renameSync(draft, full);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  });
}
