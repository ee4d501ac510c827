import { randomUUID } from "node:crypto";
import { type Dirent, lstatSync, mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { digestOfBytes } from "../../../events/digest.ts";
import type { Blobs } from "../../base/blobs/blobs.ts";
import { digestOfFile } from "../../base/blobs/digests.ts";
import type { FileTree } from "../../base/blobs/file-tree.ts";
import { getManifest, type Manifest, writeStoredFile } from "../../base/blobs/folder.ts";
import { mapAtMost } from "../../base/concurrency.ts";

const FILES_AT_ONCE = 8;

type WantedFile = Manifest[number] & { text?: string };

/** Whether a folder that is not in the tree belongs to another. */
type Spares = (path: string) => boolean;

export async function filesOf(blobs: Blobs, tree: FileTree): Promise<WantedFile[]> {
  const parts = await mapAtMost(FILES_AT_ONCE, [...tree], async ([path, part]): Promise<WantedFile[]> => {
    if ("folder" in part) {
      return (await getManifest(blobs, part.folder)).map((file) => ({ ...file, path: `${path}/${file.path}` }));
    }
    const { text } = part;
    return [{ path, text, digest: digestOfBytes(text), size: Buffer.byteLength(text), executable: false }];
  });
  return parts.flat();
}

function entriesOf(folder: string): Dirent[] {
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder, { withFileTypes: true }) : [];
}

/** Removes all that is not wanted, links included, so that nothing is ever written through one. */
async function prune(root: string, folder: string, files: Set<string>, folders: Set<string>, spares: Spares) {
  for (const entry of entriesOf(join(root, folder))) {
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    if (entry.isDirectory() && folders.has(path)) await prune(root, path, files, folders, spares);
    else if (entry.isDirectory() && spares(path)) continue;
    else if (!entry.isFile() || !files.has(path)) await rm(join(root, path), { recursive: true, force: true });
  }
}

async function isInPlace(file: WantedFile, target: string): Promise<boolean> {
  const stats = lstatSync(target, { throwIfNoEntry: false });
  return stats?.size === file.size && (await digestOfFile(target)).digest === file.digest;
}

/**
 * Makes `directory` hold exactly the tree, and leaves alone what is right already. A file is written in `staging`
 * and then moved, so that a reader never sees half of one and two writers do not disturb each other.
 */
export async function syncTree(
  blobs: Blobs,
  tree: FileTree,
  directory: string,
  staging: string,
  spares: Spares = () => false,
): Promise<void> {
  const files = await filesOf(blobs, tree);
  const folders = new Set<string>();
  for (const { path } of files)
    for (let above = dirname(path); above !== "."; above = dirname(above)) folders.add(above);
  await prune(directory, "", new Set(files.map(({ path }) => path)), folders, spares);
  await mapAtMost(FILES_AT_ONCE, files, async (file) => {
    const target = join(directory, file.path);
    if (await isInPlace(file, target)) return;
    const draft = join(staging, `.${randomUUID()}.part`);
    mkdirSync(dirname(target), { recursive: true });
    try {
      if (file.text === undefined) await writeStoredFile(blobs, file, draft);
      else writeFileSync(draft, file.text);
      renameSync(draft, target);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  });
}
