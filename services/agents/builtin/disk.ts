import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { type FileHandle, lstat, mkdir, open, readdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { SAFE_OPEN } from "../../base/disk.ts";
import { isNewScript } from "../container/inside/new-script.ts";
import type { TextSource } from "./pages.ts";

export type EntryKind = "file" | "folder" | "other";

/** The files behind the built-in agent's tools. Paths are absolute, and `shown` is how the model wrote one. */
export interface Disk {
  realpath(path: string): Promise<string>;
  /** Undefined for what is no folder. */
  list(path: string): Promise<{ name: string; kind: EntryKind }[] | undefined>;
  sizeOf(path: string): Promise<number>;
  /** Refuses what is no regular file. */
  open(path: string, shown: string): Promise<{ file: FileHandle; size: number }>;
  /** For a file that a listing found. */
  glance(path: string): Promise<TextSource & { close(): unknown }>;
  write(path: string, text: string, shown: string): Promise<void>;
}

async function openRegular(path: string, shown: string, flags: number) {
  const file = await open(path, flags | SAFE_OPEN);
  const stats = await file.stat();
  if (stats.isFile()) return { file, size: stats.size };
  await file.close();
  throw new Error(`${shown} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`);
}

/** Where a search meets many small files, a trip to the thread pool would cost more than the work. */
export const workersDisk: Disk = {
  realpath: async (path) => realpathSync.native(path),
  sizeOf: async (path) => (await lstat(path)).size,
  open: (path, shown) => openRegular(path, shown, constants.O_RDONLY),

  async list(path) {
    if (!(await stat(path)).isDirectory()) return undefined;
    return (await readdir(path, { withFileTypes: true })).map((child) => {
      return { name: child.name, kind: child.isDirectory() ? "folder" : child.isFile() ? "file" : "other" };
    });
  },

  async glance(path) {
    const file = openSync(path, SAFE_OPEN);
    return {
      size: fstatSync(file).size,
      readAt: async (span, start) => readSync(file, span, 0, span.length, start),
      close: () => closeSync(file),
    };
  },

  async write(path, text, shown) {
    await mkdir(dirname(path), { recursive: true });
    const { file, size } = await openRegular(path, shown, constants.O_WRONLY | constants.O_CREAT);
    try {
      await file.truncate();
      await file.writeFile(text);
      if (isNewScript(size, text)) await file.chmod(0o755);
    } finally {
      await file.close();
    }
  },
};
