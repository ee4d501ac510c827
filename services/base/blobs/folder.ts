import { createWriteStream, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { Digest } from "../../../events/digest.ts";
import { RelativePath } from "../../../events/relative-path.ts";
import { mapAtMost } from "../concurrency.ts";
import { type BlobReader, type BlobWriter, getValue, putValue } from "./blobs.ts";
import { memoized } from "./memo.ts";
import { STREAM_FROM_BYTES } from "./small-files.ts";

const FILES_AT_ONCE = 16;
const REMEMBERED_FILES = 50_000;

export const Manifest = z.array(
  z.object({ path: RelativePath, digest: Digest, size: z.int(), executable: z.boolean() }),
);
export type Manifest = z.infer<typeof Manifest>;

/** A regular file on disk (`source`) and its place in a folder (`path`, with forward slashes). */
export interface SourceFile {
  path: string;
  source: string;
  executable: boolean;
}

/** A small folder held in memory, by path. */
export type Files = Map<string, Uint8Array>;

function putManifest(blobs: BlobWriter, manifest: Manifest): Promise<Digest> {
  return putValue(
    blobs,
    manifest.toSorted((a, b) => (a.path < b.path ? -1 : 1)),
  );
}

export const getManifest = memoized((blobs, folder) => getValue(blobs, Manifest, folder), {
  maxSize: REMEMBERED_FILES,
  sizeOf: ({ length }) => length,
});

export async function putFolder(blobs: BlobWriter, files: SourceFile[]): Promise<Digest> {
  const manifest = await mapAtMost(FILES_AT_ONCE, files, async ({ path, source, executable }) => ({
    path,
    executable,
    ...(await blobs.putFile(source)),
  }));
  return putManifest(blobs, manifest);
}

export function hasShebang(bytes: Uint8Array): boolean {
  return Buffer.from(bytes.subarray(0, 2)).toString() === "#!";
}

/** A file that begins with `#!` is executable, since a model's file tools cannot set modes. */
export async function putFiles(blobs: BlobWriter, files: Files): Promise<Digest> {
  const manifest = await mapAtMost(FILES_AT_ONCE, [...files], async ([path, bytes]) => ({
    path,
    executable: hasShebang(bytes),
    size: bytes.length,
    digest: await blobs.put(bytes),
  }));
  return putManifest(blobs, manifest);
}

export async function getFiles(blobs: BlobReader, folder: Digest): Promise<Files> {
  const manifest = await getManifest(blobs, folder);
  return new Map(await Promise.all(manifest.map(async (file) => [file.path, await blobs.get(file.digest)] as const)));
}

export async function writeStoredFile(blobs: BlobReader, file: Manifest[number], target: string): Promise<void> {
  const mode = file.executable ? 0o755 : 0o644;
  if (file.size < STREAM_FROM_BYTES) writeFileSync(target, await blobs.get(file.digest), { mode });
  else await pipeline(blobs.read(file.digest), createWriteStream(target, { mode }));
}

/** Writes copies, never links, so that no workspace can change what another one reads. */
export async function writeFolder(blobs: BlobReader, folder: Digest, directory: string): Promise<void> {
  mkdirSync(directory, { recursive: true });
  await mapAtMost(FILES_AT_ONCE, await getManifest(blobs, folder), async (file) => {
    const target = join(directory, file.path);
    if (file.path.includes("/")) mkdirSync(dirname(target), { recursive: true });
    await writeStoredFile(blobs, file, target);
  });
}
