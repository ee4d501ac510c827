import { statfsSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import type { FailedOutcome } from "../../events/outcome.ts";

/** With less than this free, a write has failed or is about to. */
const MIN_FREE_BYTES = 256 * 1024;
const NO_SPACE = /\bENOSPC\b|\bEDQUOT\b|no space left on device|disk quota exceeded/i;

export function fullDisk(): FailedOutcome {
  const message = `the disk that holds ${tmpdir()} on ${hostname()} is full; free some space, or set TMPDIR to a larger disk`;
  return { kind: "failed", failure: "disk-full", message };
}

/** The words of a failure count too, since another call may have freed its space by the time anyone looks. */
export function tellsOfFullDisk(message: string): boolean {
  return NO_SPACE.test(message);
}

export function freeBytesAt(folder: string): number {
  const { blocks, bavail, bsize } = statfsSync(folder);
  // Some file systems give no size at all.
  return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY;
}

export function isDiskFull(folder: string): boolean {
  return freeBytesAt(folder) < MIN_FREE_BYTES;
}
