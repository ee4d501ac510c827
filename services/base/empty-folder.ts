import { rmdir } from "node:fs/promises";
import { expecting } from "./failures.ts";
import { logFailure } from "./logger.ts";

/** Never throws, since a folder that is left behind does no harm. */
export async function removeIfEmpty(folder: string): Promise<void> {
  await rmdir(folder)
    .catch(expecting("ENOTEMPTY", "EEXIST", "ENOENT"))
    .catch(logFailure("debug", "cannot remove a folder", { folder }));
}
