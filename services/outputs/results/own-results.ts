// A results folder bears no mark of its run, so whose it is can only be told from its bytes.
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { Usd } from "../../../events/agent.ts";
import type { Digest } from "../../../events/digest.ts";
import type { RefineEvent } from "../../../events/refine/events.ts";
import { isLaunch } from "../../../events/run-events.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { DamagedBlobError } from "../../base/blobs/blobs.ts";
import { digestOfFile } from "../../base/blobs/digests.ts";
import { ifMissing, jsonIn } from "../../base/failures.ts";
import { onFile, refusal, refuseFile } from "../../base/refusal.ts";
import { methodOf } from "../../decisions/methods.ts";
import { standingPass } from "../../projections/changes.ts";
import {
  advanceHead,
  applyMessage,
  applyTaskEvent,
  newRunRecord,
  type RunRecord,
} from "../../projections/run-record.ts";
import type { Scope } from "../../projections/scope.ts";
import { entryFolders } from "../../roles/evidence/library-folder.ts";
import { scopeOf } from "../../store/journal/stored-run.ts";
import type { Log } from "../../store/log.ts";
import { learnedTree, withResultsScope } from "../learn/learned-folder.ts";
import { LEARNED_FOLDER } from "../learn/sections.ts";
import { librariesTree, type RunContents, taskTree } from "./results-folder.ts";
import { ROLLOUTS_FOLDER, rolloutsTree } from "./rollouts.ts";
import { filesOf, foldersAbove, type ResultsTree } from "./sync.ts";

const WRITTEN_FOLDERS = ["tasks", "library", LEARNED_FOLDER];
/** An index only lists the entries beside it, and the Finder leaves its file wherever it has looked. */
const EXPENDABLE = /^library\/(?!.*\/harness\/).+\/INDEX(-\d+)?\.md$|\/\.DS_Store$/;
/** Beside those folders: the Finder's file, and the draft of a writer that was killed. */
const LITTER = /^\.(DS_Store|[\da-f-]+\.part)$/;

const Costed = z.object({ cost: z.object({ usd: Usd }) });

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
  function* ofTasks(then: RunContents, ids: Iterable<string>): Generator<[string, ResultsTree]> {
    for (const id of ids) {
      const task = then.scope.taskById.get(id);
      if (task && isWanted(`tasks/${id}`)) yield [`tasks/${id}`, taskTree(then, task)];
      // A replay can write them whatever the launch asked for.
      if (task && isWanted(`tasks/${id}/${ROLLOUTS_FOLDER}`))
        yield [`tasks/${id}`, rolloutsTree(standingPass(then.record, then.scope, task))];
    }
  }
  const { blobs } = run;
  async function* ofLearning(record: RunRecord): AsyncGenerator<[string, ResultsTree | undefined]> {
    if (isWanted(LEARNED_FOLDER))
      yield [LEARNED_FOLDER, await learnedTree({ record, blobs }, log).catch(unlessDamaged)];
  }
  // This is what the folder most often holds, and then the log need not be read again.
  const now = (await withResultsScope(run).catch(unlessDamaged)) ?? run;
  yield* ofTasks(now, now.scope.taskById.keys());
  yield ["library", await librariesTree(now).catch(unlessDamaged)] as const;
  yield* ofLearning(run.record);

  const record = newRunRecord(log.run);
  let scope: Scope | undefined;
  for await (const message of log.read()) {
    if (message.task === null) {
      applyMessage(record, message, methodOf(message.method));
      yield* ofLearning(record);
      const launch = message.events.find(isLaunch);
      if (!launch) continue;
      scope = await scopeOf(blobs, launch).catch(unlessDamaged);
      if (scope) yield* ofTasks({ record, scope, blobs }, scope.taskById.keys());
    } else {
      // The events go in singly, since a replay can stop at any one of them.
      advanceHead(record, message);
      const { task } = message;
      for (const event of message.events as RefineEvent[]) {
        applyTaskEvent(record, task, event, methodOf(message.method), message.time);
        if (scope) yield* ofTasks({ record, scope, blobs }, [task]);
        if (event.type !== "mode.ended" || !event.lesson) continue;
        const folder = `library/${event.mode}/${record.tasks.get(task)?.pass?.inputs.task.domain}`;
        const library = [{ task, entry: event.lesson }];
        if (isWanted(folder)) yield [folder, (await entryFolders(blobs, library).catch(unlessDamaged))?.tree] as const;
      }
    }
  }
}

/** For `catch`. What a damaged blob would have given cannot be written again. */
function unlessDamaged(error: unknown): undefined {
  if (error instanceof DamagedBlobError) return undefined;
  throw error;
}

/** The files that writing results may replace, but for those that nobody would miss. */
export function resultsIn(directory: string, folders = WRITTEN_FOLDERS): [path: string, size: number | null][] {
  return folders.flatMap((folder) => [...filesUnder(directory, folder)]).filter(([path]) => !EXPENDABLE.test(path));
}

function namesIn(directory: string): string[] {
  return onFile(directory, () => (existsSync(directory) ? readdirSync(directory) : []));
}

/** What lies beside the folders that a run writes. */
export function otherEntries(directory: string): string[] {
  return namesIn(directory).filter((name) => !WRITTEN_FOLDERS.includes(name) && !LITTER.test(name));
}

/** The files in those folders that the run's results held at no moment, so that no replay restores them. */
export async function foreignFiles(
  run: RunContents | undefined,
  log: Log,
  directory: string,
  among = WRITTEN_FOLDERS,
): Promise<string[]> {
  // They are read before the log is, since a live launch may be writing newer ones.
  const unknown = new Map<string, Digest | null>();
  for (const [path, size] of resultsIn(directory, among)) {
    const full = join(directory, path);
    const file = size === null ? { digest: null } : await digestOfFile(full).catch(ifMissing).catch(refuseFile(full));
    if (file) unknown.set(path, file.digest);
  }
  if (!run || unknown.size === 0) return [...unknown.keys()];
  const folders = foldersAbove(unknown.keys());

  for await (const [folder, tree] of treesEver(run, log, (folder) => folders.has(folder))) {
    for (const { path, digest } of (tree && (await filesOf(run.blobs, tree).catch(unlessDamaged))) ?? []) {
      if (unknown.get(`${folder}/${path}`) === digest) unknown.delete(`${folder}/${path}`);
    }
    if (unknown.size === 0) break;
  }
  return [...unknown.keys()];
}

/** For a folder that the user names: it must be empty, or hold this run's results and nothing else among them. */
export async function checkHoldsOwnResults(run: RunContents, log: Log, directory: string): Promise<void> {
  const names = namesIn(directory);
  const [other] =
    resultsIn(directory).length > 0
      ? await foreignFiles(run, log, directory)
      : names.filter((name) => !name.startsWith("."));
  if (other)
    throw refusal(directory, `holds ${other}, which is no result of run "${log.run}"; name a new or empty folder`);
}

/** What the tasks' summaries in a results folder say that they cost. */
export async function costInResults(directory: string, tasks: PinnedTask[]): Promise<number> {
  let usd = 0;
  for (const { id } of tasks) {
    const text = await readFile(join(directory, "tasks", id, "summary.json"), "utf8").catch(ifMissing);
    usd += Costed.safeParse(jsonIn(text ?? "")).data?.cost.usd ?? 0;
  }
  return usd;
}
