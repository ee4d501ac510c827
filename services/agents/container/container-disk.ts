import { createWriteStream } from "node:fs";
import { mkdtemp, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode, NOT_PERMITTED } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import type { Disk } from "../builtin/disk.ts";
import type { Container } from "./container.ts";
import type { User } from "./inside/protocol.ts";

const MAX_FETCHED_BYTES = 64 * 2 ** 20;
const NOTHING = { size: 0, readAt: async () => 0, close() {} };

/** A container's files with one user's rights. `scratch` is a folder of the worker that the container cannot change. */
export function diskOf(container: Container, user: User, scratch: string, ready: () => Promise<unknown>): Disk {
  const { link } = container;
  const walk = (path: string, depth: number) => link.ask("walk", { path, depth, skipped: [], user });

  /** Documents and images are read by the worker's own converters, so a file is copied out. */
  const fetch: Disk["open"] = async (path, shown) => {
    const copy = join(await mkdtemp(join(scratch, ".harness2-")), "copy");
    try {
      await container.getFile(path, user, (size) => {
        if (size > MAX_FETCHED_BYTES)
          throw new Error(`${shown} is over ${MAX_FETCHED_BYTES / 2 ** 20} MB: use the shell.`);
        return createWriteStream(copy);
      });
      const file = await open(copy);
      return { file, size: (await file.stat()).size };
    } finally {
      await rm(dirname(copy), { recursive: true });
    }
  };

  return {
    // Every use of a path begins here.
    realpath: (path) => ready().then(() => link.ask("realpath", { path, user })),
    sizeOf: async (path) => (await walk(path, 0))[0]?.size ?? 0,
    open: fetch,
    write: async (path, text) => void (await link.ask("write", { path, text, user })),

    async list(path) {
      const [top, ...children] = await walk(path, 1).catch((error) => {
        // One closed folder must not end a walk.
        if (hasCode(error, ...NOT_PERMITTED)) return walk(path, 0);
        throw error;
      });
      return top?.kind === "folder" ? children.map(({ path: name, kind }) => ({ name, kind })) : undefined;
    },

    async glance(path) {
      const fetched = await fetch(path, path).catch(logFailure("debug", "a search passes over a file", { path }));
      if (!fetched) return NOTHING;
      const { file, size } = fetched;
      return {
        size,
        readAt: async (span, start) => (await file.read(span, 0, span.length, start)).bytesRead,
        close: () => file.close(),
      };
    },
  };
}
