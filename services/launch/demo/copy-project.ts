import { cp, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { packagePath } from "../../base/package-path.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";

/** Tells a folder that the demo made from one that merely has its name. */
const MARKER = ".harness2-demo";

/** Fills a new or empty folder. In the demo's own folder it adds only what is missing, so edits stay. */
export async function copyProject(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true }).catch(refuseFile(directory));
  const names = await readdir(directory).catch(refuseFile(directory));
  if (names.length > 0 && !names.includes(MARKER)) {
    throw refusal(directory, 'holds files that are not the demo\'s; name a new folder, as in "harness2 demo my-demo"');
  }
  await writeFile(join(directory, MARKER), 'Made by "harness2 demo". The whole folder can be deleted.\n')
    .then(() => cp(packagePath("services", "launch", "demo", "project"), directory, { recursive: true, force: false }))
    .catch(refuseFile(directory));
}
