import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeIfEmpty } from "../../base/empty-folder.ts";
import { refuseFile } from "../../base/refusal.ts";

const PREFIX = ".harness2-fetch-";

/** Makes `directory` appear whole or not at all. It must be missing or empty. */
export async function staged<Result>(
  directory: string,
  fill: (into: string, scratch: string) => Promise<Result>,
): Promise<Result> {
  const parent = dirname(directory);
  const firstMade = await mkdir(parent, { recursive: true }).catch(refuseFile(parent));
  await removeAbandoned(parent);
  const scratch = await mkdtemp(join(parent, `${PREFIX}${process.pid}-`)).catch(refuseFile(parent));
  try {
    const into = join(scratch, "files");
    await mkdir(into);
    const result = await fill(into, scratch);
    await rename(into, directory).catch(refuseFile(directory));
    return result;
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });

    for (let made = parent; firstMade && made.startsWith(firstMade); made = dirname(made)) {
      await removeIfEmpty(made);
    }
  }
}

/** Removes the scratch folders of fetches whose process has died. */
async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent).catch(refuseFile(parent))) {
    const owner = name.startsWith(PREFIX) && Number.parseInt(name.slice(PREFIX.length), 10);
    if (owner && !isAlive(owner)) await rm(join(parent, name), { recursive: true, force: true, maxRetries: 3 });
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
