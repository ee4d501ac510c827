import { statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/failures.ts";
import { sum } from "../../base/lists.ts";
import { logFailure } from "../../base/logger.ts";
import { rest } from "../../base/signals.ts";

export const MAX_IN_MEMORY_BYTES = 2 ** 30;
export const OVERFILLED = `wrote more than ${MAX_IN_MEMORY_BYTES / 2 ** 30} GiB to /tmp or /dev/shm, which the sandbox holds in memory, and was stopped: put large files in $TMPDIR`;

const LOOK_EVERY_MS = 250;
/** Each is a tmpfs, which may take half the machine's memory. Bubblewrap can size one only from version 0.7. */
const MEMORY_FOLDERS = ["/", "/tmp", "/dev"];

function bytesHeld(firstProcess: string, folder: string): number {
  try {
    const inside = join("/proc", firstProcess, "root", folder);
    // Until the sandbox is built, these are the machine's own folders.
    if (statSync(inside).dev === statSync(folder).dev) return 0;
    const { blocks, bfree, bsize } = statfsSync(inside);
    return (blocks - bfree) * bsize;
  } catch (error) {
    // These mean that the sandbox is still being built, or has just ended.
    if (!hasCode(error, "ENOENT", "ESRCH", "EACCES")) logFailure("warn", "cannot measure a sandbox's memory")(error);
    return 0;
  }
}

/** True once a sandbox's files take too much memory, and false if `signal` aborts first. */
export async function overfills(firstProcess: string, signal: AbortSignal): Promise<boolean> {
  while (await rest(LOOK_EVERY_MS, signal)) {
    if (sum(MEMORY_FOLDERS.map((folder) => bytesHeld(firstProcess, folder))) > MAX_IN_MEMORY_BYTES) return true;
  }
  return false;
}
