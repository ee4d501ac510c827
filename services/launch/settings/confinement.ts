// The settings `sandbox` and `environment`: where agents' processes run, and what they may use.
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Confinement } from "../../../events/agent.ts";
import type { Image } from "../../../events/container.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { isWithin } from "../../base/paths.ts";
import { refusal } from "../../base/refusal.ts";
import { entryOf } from "../../tasks/entries.ts";
import { listInputFiles } from "../../tasks/input-files.ts";
import type { RunValues } from "./run-options.ts";
import type { SettingsFile } from "./settings-file.ts";

/** It travels in the settings of every call. */
const MAX_CONTEXT_BYTES = 64 * 1024;

/** The project's folder, and the file or folder of its tasks. */
export interface ProjectPaths {
  projectDirectory: string;
  tasks: string;
}

/** Its context is its folder. One that holds the project or its tasks would bring keys and grading along, so there it has none. */
async function readDockerfile(path: string, { projectDirectory, tasks }: ProjectPaths, place: string): Promise<Image> {
  if (!existsSync(path)) throw refusal(place, `there is no ${path}; name a Dockerfile`);
  const file = entryOf(path).stats.isDirectory() ? resolve(path, "Dockerfile") : path;
  const isAlone = [projectDirectory, tasks].some((held) => isWithin(held, dirname(file)));
  const context = isAlone
    ? listInputFiles(file, basename(file), new Set())
    : listInputFiles(dirname(file), "", new Set());
  const files: Record<string, string> = {};
  let bytes = 0;
  for (const { path, source } of context.filter(({ path }) => !basename(path).startsWith(".env"))) {
    bytes += entryOf(source).stats.size;
    if (bytes > MAX_CONTEXT_BYTES) {
      const fix = "give it a folder of its own, or build the image yourself and name it in environment.image";
      throw refusal(place, `its folder holds over ${MAX_CONTEXT_BYTES / 1024} KB; ${fix}`);
    }
    files[path] = textOfFile(source, MAX_CONTEXT_BYTES);
  }
  if (!Object.hasOwn(files, basename(file))) throw refusal(place, `there is no ${file}; name a Dockerfile`);
  return { dockerfile: basename(file), files };
}

/** A sandbox that is no container goes without the image, and none at all without the caps too. */
export async function readConfinement(
  file: SettingsFile,
  flags: Pick<RunValues, "sandbox">,
  paths: ProjectPaths,
  usual: Confinement["sandbox"] = "auto",
): Promise<Confinement> {
  const sandbox = flags.sandbox ?? file.values.sandbox ?? usual;
  const { image: name, dockerfile, ...caps } = file.values.environment ?? {};
  const place = file.placeOf(["environment", "dockerfile"]);
  if (name && dockerfile) throw refusal(place, "is another way to give the image; keep image or dockerfile");
  if (sandbox === "none") return { sandbox };
  const isContainer = sandbox !== "bubblewrap";
  const built =
    isContainer && dockerfile && (await readDockerfile(resolve(paths.projectDirectory, dockerfile), paths, place));
  const image = built || (isContainer && name && { name });
  return { sandbox, ...(image && { image }), ...(Object.keys(caps).length > 0 && { caps }) };
}
