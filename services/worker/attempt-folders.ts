import { execFile } from "node:child_process";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { CallFolders } from "../agents/agent.ts";

export interface AttemptFolders extends CallFolders {
  root: string;
}

/** Lends `use` a set of fresh, private folders. */
export async function withAttemptFolders<Result>(use: (folders: AttemptFolders) => Promise<Result>): Promise<Result> {
  const root = await realpath(await mkdtemp(join(tmpdir(), "harness2-call-")));
  const within = (name: keyof CallFolders) => join(root, name);
  const folders = { workspace: within("workspace"), home: within("home"), tmp: within("tmp"), files: within("files") };
  try {
    await Promise.all(Object.values(folders).map((folder) => mkdir(folder)));
    return await use({ root, ...folders });
  } finally {
    // A folder that cannot be removed must not cost a paid result.
    await remove(root).catch(() => {});
  }
}

/** Agents leave read-only folders behind, such as a package cache. */
async function remove(root: string): Promise<void> {
  const removeAll = () => rm(root, { recursive: true, force: true });
  await removeAll().catch(() => promisify(execFile)("chmod", ["-R", "u+rwx", root]).then(removeAll));
}
