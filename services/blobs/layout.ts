import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { Digest } from "../../events/digest.ts";
import type { Blobs } from "./blobs.ts";
import { writeFolder } from "./folder.ts";

const PARTS_AT_ONCE = 4;

/** What a directory should hold, by path: texts of ours, and stored folders. */
export type Layout = Map<string, { text: string } | { folder: Digest }>;

export async function writeLayout(blobs: Blobs, layout: Layout, directory: string): Promise<void> {
  await pLimit(PARTS_AT_ONCE).map([...layout], async ([path, part]) => {
    const target = join(directory, path);
    if ("folder" in part) return writeFolder(blobs, part.folder, target);
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, part.text);
  });
}
