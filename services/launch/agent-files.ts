import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import type { SourceFile } from "../base/blobs/folder.ts";
import { ifMissing } from "../base/failures.ts";
import { refusal } from "../base/refusal.ts";
import { listInputFiles, type Withheld } from "../tasks/input-files.ts";

/** A script named by a relative path that is not one of the workspace's own folders. */
const LOOSE_SCRIPT = /^(?!\/|\.\/|(harness|input|context)\/).+\.([cm]?[jt]s|py|sh|rb)$/;

/** The files and folders that a command's `./` arguments name. They travel to the worker. */
export async function listAgentFiles(
  place: string,
  command: string[],
  projectDirectory: string,
  grading: Withheld,
): Promise<SourceFile[]> {
  const loose = command.find((argument) => LOOSE_SCRIPT.test(argument) && existsSync(join(projectDirectory, argument)));
  if (loose) {
    const fix = loose.startsWith("../") ? "give its absolute path" : `write ./${loose}`;
    throw refusal(place, `the agent starts in a fresh folder and would not find ${loose}; ${fix}`);
  }
  const dotenv = await realpath(join(projectDirectory, ".env")).catch(ifMissing);
  const withheld = dotenv ? new Set([...grading, dotenv]) : grading;
  const files = new Map<string, SourceFile>();
  for (const argument of command.filter((argument) => argument.startsWith("./"))) {
    const path = posix.normalize(argument).replace(/\/$/, "");
    const source = join(projectDirectory, path);
    if (path === "." || path.split("/").includes("..")) {
      throw refusal(place, `${argument} is not inside ${projectDirectory}; name a file or folder in it`);
    }
    if (!existsSync(source)) throw refusal(place, `there is no ${argument} in ${projectDirectory}; correct the path`);
    for (const file of await listInputFiles(source, path, withheld)) files.set(file.path, file);
  }
  return [...files.values()];
}
