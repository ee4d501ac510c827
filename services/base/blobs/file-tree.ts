import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Digest } from "../../../events/digest.ts";
import { mapAtMost } from "../concurrency.ts";
import type { Blobs } from "./blobs.ts";
import { writeFolder } from "./folder.ts";

const PARTS_AT_ONCE = 32;

/** What a directory should hold, by path: texts of ours, and stored folders. */
export type FileTree = Map<string, { text: string } | { folder: Digest }>;

export async function writeTree(blobs: Blobs, tree: FileTree, directory: string): Promise<void> {
  await mapAtMost(PARTS_AT_ONCE, [...tree], async ([path, part]) => {
    const target = join(directory, path);
    if ("folder" in part) return writeFolder(blobs, part.folder, target);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, part.text);
  });
}
