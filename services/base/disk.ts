import { randomUUID } from "node:crypto";
import { constants as flags, rmSync, statfsSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";

/** Flags for opening a file that an agent can replace: a link at the end of the path is refused, and a FIFO cannot block. */
export const SAFE_OPEN = flags.O_NOFOLLOW | flags.O_NONBLOCK;
/** More than a block, since a file system may keep a tiny file in its folder's own space. */
const PROBE = Buffer.alloc(16 * 1024, "probe");

/** By number, since Node 20 has no name for an exceeded quota. */
export function isOutOfRoom(error: unknown): boolean {
  const { ENOSPC, EDQUOT } = constants.errno;
  return [-ENOSPC, -EDQUOT].includes((error as NodeJS.ErrnoException | undefined)?.errno ?? 0);
}

export function freeBytesAt(folder: string): number {
  const { blocks, bavail, bsize } = statfsSync(folder);
  // Some file systems give no size at all.
  return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY;
}

/** Writes a file and removes it, or throws why not. Only a real write meets a quota or a lack of inodes. */
export function probeWriting(folder: string): void {
  const file = join(folder, `.${randomUUID()}.probe`);
  try {
    writeFileSync(file, PROBE, { flag: "wx" });
  } finally {
    rmSync(file, { force: true });
  }
}
