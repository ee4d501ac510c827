// What a rollout in a task's own container delivers: what it changed in the working folder, and the task's artifacts.
import { createWriteStream, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import picomatch from "picomatch";
import type { TaskContainer } from "../../../events/container.ts";
import { RelativePath } from "../../../events/relative-path.ts";
import type { Entry } from "../../agents/container/inside/protocol.ts";
import type { TaskSandbox } from "../../agents/container/task-sandbox.ts";
import { mapAtMost } from "../../base/concurrency.ts";
import { ifMissing } from "../../base/failures.ts";
import { messageOf } from "../../base/user-error.ts";
import { figure, oneLine } from "../../base/wording.ts";
import { JUNK, MAX_OUTPUT_BYTES, MAX_OUTPUT_DEPTH, MAX_OUTPUT_FILES } from "./deliverables.ts";

const CHANGED_FOLDER = "changed";
const ARTIFACTS_FOLDER = "artifacts";
const DELETED_FILE = "deleted.txt";
const FILES_AT_ONCE = 8;

/** A file of the container, and its path among the files that are taken. */
export interface Wanted extends Entry {
  source: string;
}

/** The stamp of each file in the working folder. */
export type Snapshot = Map<string, string>;

/** The files at or under a path, each under the name `as`. None where there is no such path. */
export async function filesAt({ container }: TaskSandbox, root: string, as: string): Promise<Wanted[]> {
  const request = { path: root, depth: MAX_OUTPUT_DEPTH, skipped: [...JUNK] };
  const entries = (await container.link.ask("walk", request).catch(ifMissing)) ?? [];
  return entries
    .filter(({ kind }) => kind !== "folder")
    .map((entry) => ({ ...entry, source: posix.join(root, entry.path), path: posix.join(as, entry.path) }));
}

export async function snapshotOf(sandbox: TaskSandbox): Promise<Snapshot> {
  return new Map((await filesAt(sandbox, sandbox.workdir, CHANGED_FOLDER)).map(({ source, stamp }) => [source, stamp]));
}

/** Copies files into a folder of the worker, and says what it left out. The container chose the names, so each is checked. */
export async function takeFiles({ container }: TaskSandbox, wanted: Wanted[], directory: string): Promise<string[]> {
  const leftOut: string[] = [];
  let [files, bytes] = [0, 0];
  mkdirSync(directory, { recursive: true });
  await mapAtMost(FILES_AT_ONCE, wanted, async ({ source, path, kind, executable }) => {
    try {
      if (kind !== "file") throw new Error("a link, or not a regular file");
      if (++files > MAX_OUTPUT_FILES) throw new Error(`past the limit of ${figure(MAX_OUTPUT_FILES)} files`);
      if (!RelativePath.safeParse(path).success) throw new Error("its name cannot be stored");
      await container.getFile(source, undefined, (size) => {
        if (bytes + size > MAX_OUTPUT_BYTES)
          throw new Error(`past the limit of ${MAX_OUTPUT_BYTES / 2 ** 20} MiB in all`);
        bytes += size;
        mkdirSync(dirname(join(directory, path)), { recursive: true });
        return createWriteStream(join(directory, path), { mode: executable ? 0o755 : 0o644 });
      });
    } catch (error) {
      leftOut.push(`${oneLine(source)}: ${oneLine(messageOf(error))}`);
    }
  });
  return leftOut.sort();
}

async function artifactsOf(sandbox: TaskSandbox, artifacts: TaskContainer["artifacts"]): Promise<Wanted[]> {
  const found = artifacts.map(async ({ source, destination, exclude }) => {
    const root = posix.resolve(sandbox.workdir, source);
    // As in tar, a pattern matches from any folder down, and takes all that is inside a match.
    const isExcluded = picomatch(
      exclude.flatMap((glob) => [`**/${glob}`, `**/${glob}/**`]),
      { dot: true },
    );
    const files = await filesAt(sandbox, root, posix.join(ARTIFACTS_FOLDER, destination));
    return files.filter((file) => !isExcluded(posix.relative(root, file.source) || "."));
  });
  return (await Promise.all(found)).flat();
}

/** Writes the deliverables to `directory`, and says what could not go in. */
export async function takeOutput(
  sandbox: TaskSandbox,
  task: TaskContainer,
  before: Snapshot,
  directory: string,
): Promise<string[]> {
  for (const { command, ...how } of task.collect) await sandbox.run({ script: command, ...how });
  const [now, artifacts] = await Promise.all([
    filesAt(sandbox, sandbox.workdir, CHANGED_FOLDER),
    artifactsOf(sandbox, task.artifacts),
  ]);
  const changed = now.filter(({ source, stamp }) => before.get(source) !== stamp);
  const leftOut = await takeFiles(sandbox, [...artifacts, ...changed], directory);
  const kept = new Set(now.map(({ source }) => source));
  const deleted = [...before.keys()].filter((path) => !kept.has(path));
  const lines = deleted.map((path) => `${oneLine(posix.relative(sandbox.workdir, path))}\n`);
  if (lines.length > 0) writeFileSync(join(directory, DELETED_FILE), lines.join(""));
  return leftOut;
}
