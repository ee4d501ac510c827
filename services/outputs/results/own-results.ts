// A results folder bears no mark of its run, so whose it is can only be told from its bytes.
import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RefineEvent } from "../../../events/refine/events.ts";
import { isLaunch } from "../../../events/run-events.ts";
import { digestOfFile } from "../../base/blobs/digests.ts";
import type { FileTree } from "../../base/blobs/file-tree.ts";
import { onFile, refusal, refuseFile } from "../../base/refusal.ts";
import { advanceHead, applyMessage, applyTaskEvent, newRunRecord } from "../../projections/run-record.ts";
import type { Scope } from "../../projections/scope.ts";
import { entryFolders } from "../../roles/evidence/library-folder.ts";
import { scopeOf } from "../../store/journal/stored-run.ts";
import type { Log } from "../../store/log.ts";
import { librariesTree, type RunContents, taskTree } from "./results-folder.ts";
import { filesOf } from "./sync.ts";

const WRITTEN_FOLDERS = ["tasks", "library"];
/** An index only lists the entries beside it, and the Finder leaves its file wherever it has looked. */
const EXPENDABLE = /^library\/(?!.*\/harness\/).+\/INDEX(-\d+)?\.md$|\/\.DS_Store$/;

/** Each path with its size, or null for a link or another special file, which no run writes. */
function* filesUnder(directory: string, path: string): Generator<[string, number | null]> {
  const full = join(directory, path);
  const stats = onFile(full, () => lstatSync(full, { throwIfNoEntry: false }));
  if (stats?.isDirectory()) {
    for (const name of onFile(full, () => readdirSync(full))) yield* filesUnder(directory, `${path}/${name}`);
  } else if (stats) yield [path, stats.isFile() ? stats.size : null];
}

/** All that a run's results have ever held, as trees by their folder. Only wanted folders are worked out. */
async function* treesEver(run: RunContents, log: Log, isWanted: (folder: string) => boolean) {
  function* ofTasks(then: RunContents, ids: Iterable<string>): Generator<[string, FileTree]> {
    for (const id of ids) {
      const task = then.scope.taskById.get(id);
      if (task && isWanted(`tasks/${id}`)) yield [`tasks/${id}`, taskTree(then, task)];
    }
  }
  // This is what the folder most often holds, and then the log need not be read again.
  yield* ofTasks(run, run.scope.taskById.keys());
  yield ["library", await librariesTree(run)] as const;

  const { blobs } = run;
  const { projection } = run.scope.method;
  const record = newRunRecord(log.run);
  let scope: Scope | undefined;
  for await (const message of log.read()) {
    if (message.task === null) {
      applyMessage(record, message, projection);
      const launch = message.events.find(isLaunch);
      if (!launch) continue;
      scope = await scopeOf(blobs, launch);
      yield* ofTasks({ record, scope, blobs }, scope.taskById.keys());
    } else if (scope) {
      // The events go in singly, since a replay can stop at any one of them.
      advanceHead(record, message);
      const { task } = message;
      for (const event of message.events as RefineEvent[]) {
        applyTaskEvent(record, task, event, projection);
        yield* ofTasks({ record, scope, blobs }, [task]);
        if (event.type !== "mode.ended" || !event.lesson) continue;
        const folder = `library/${event.mode}/${record.tasks.get(task)?.pass?.inputs.task.domain}`;
        const library = [{ task, entry: event.lesson }];
        if (isWanted(folder)) yield [folder, (await entryFolders(blobs, library)).tree] as const;
      }
    }
  }
}

/** Writing results replaces all under `tasks/` and `library/`, so each file there must be one that replay can restore. */
export async function checkHoldsOwnResults(run: RunContents, log: Log, directory: string): Promise<void> {
  const refuse = (path: string) =>
    refusal(directory, `holds ${path}, which is no result of run "${log.run}"; name a new or empty folder`);
  const names = onFile(directory, () =>
    lstatSync(directory, { throwIfNoEntry: false }) ? readdirSync(directory) : [],
  );
  const found = WRITTEN_FOLDERS.flatMap((folder) => [...filesUnder(directory, folder)]);
  const unknown = new Map(found.filter(([path]) => !EXPENDABLE.test(path)));
  if (unknown.size === 0) {
    const other = found[0]?.[0] ?? names.find((name) => !name.startsWith("."));
    if (other) throw refuse(other);
    return;
  }
  const folders = new Set<string>();
  for (const path of unknown.keys()) for (let above = path; above !== "."; above = dirname(above)) folders.add(above);

  for await (const [folder, tree] of treesEver(run, log, (folder) => folders.has(folder))) {
    for (const { path, size, digest } of await filesOf(run.blobs, tree)) {
      const [name, full] = [`${folder}/${path}`, join(directory, folder, path)];
      if (unknown.get(name) !== size) continue;
      if ((await digestOfFile(full).catch(refuseFile(full))).digest === digest) unknown.delete(name);
    }
    if (unknown.size === 0) return;
  }
  throw refuse([...unknown.keys()][0] as string);
}
