import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Confinement } from "../../events/agent.ts";
import type { Checkout } from "../../events/checkout.ts";
import type { Digest } from "../../events/digest.ts";
import type { AttemptFolders } from "../agents/attempt-folders.ts";
import type { BlobReader } from "../base/blobs/blobs.ts";
import { tryParse } from "../base/failures.ts";
import { logFailure } from "../base/logger.ts";
import { aborted, following } from "../base/signals.ts";
import { harnessMatcher, type PlacedFile } from "../harness/placement.ts";
import { type PatchScope, takePatch } from "./changes.ts";
import { gradedTree, type Submission } from "./graded-tree.ts";
import { treeOf } from "./index-file.ts";
import type { Held } from "./kept-folders.ts";
import { copyLeftovers } from "./leftovers.ts";
import type { Mirror } from "./mirror.ts";
import { writePlaced } from "./placing.ts";
import type { OpenRepository, Repositories } from "./repositories.ts";
import { addHistory, addIndex, checkOut, type WorkingCopy, workingCopy } from "./working-copy.ts";

/** A launch's repository, as a worker reaches it. */
export interface RepositoryAccess {
  repositories: Repositories;
  blobs: BlobReader;
  digest: Digest;
}

function changedAt({ top }: WorkingCopy, path: string): number | undefined {
  return tryParse(() => lstatSync(join(top, path))).data?.ctimeMs;
}

/** What one attempt takes from a repository: a checkout to solve or grade in, or the source to read. */
export class Checkouts {
  readonly #releases: (() => void | Promise<void>)[] = [];
  #solving: { copy: WorkingCopy; scope(): Omit<PatchScope, "isJunk"> } | undefined;

  constructor(
    private readonly access: RepositoryAccess,
    readonly folders: AttemptFolders,
    private readonly confinement: Confinement,
    private readonly signal: AbortSignal,
  ) {}

  /** Makes the workspace a checkout in which `placed` stands in for the commit's own harness. */
  async forSolver(checkout: Checkout, placed: Map<string, PlacedFile>): Promise<void> {
    const { mirror } = await this.#open();
    const copy = await workingCopy(mirror, this.folders, checkout.commit);
    const tracked = copy.snapshot.files.map(({ path }) => path);
    const isOfHarness = harnessMatcher(tracked, placed.keys());
    const isRemoved = (path: string) => isOfHarness(path) || mirror.isWithheld(path);
    const tree = await treeOf(copy.git, copy.snapshot);
    const left = await this.#fill(mirror, copy, checkout, tree, tracked.filter(isRemoved));
    const written = writePlaced(copy.top, placed);
    const isApart = (path: string) => written.has(path) || isRemoved(path);
    await addIndex(mirror, copy, { replaced: tracked.filter(isApart), added: [...left, ...written] });
    const spares = [...written].filter((path) => placed.get(path)?.isSpare);
    const stamps = spares.map((path) => changedAt(copy, path));
    function scope() {
      // A spare is an ordinary file of the project, and writing it may be the task.
      for (const [index, path] of spares.entries()) if (changedAt(copy, path) !== stamps[index]) written.delete(path);
      return { tree, added: [...left, ...written], isApart };
    }
    this.#solving = { copy, scope };
  }

  /** Writes what the solver changed to `file`, and says what could not go in. */
  takePatch(file: string, isJunk: PatchScope["isJunk"]): Promise<string[]> {
    if (!this.#solving) throw new Error("no solver has worked in this attempt's checkout");
    return takePatch(this.#solving.copy, { ...this.#solving.scope(), isJunk }, file);
  }

  /** Makes the workspace a fresh checkout with the solver's patch, and the tests as the task has them. */
  async forCheck(checkout: Checkout, submission: Submission): Promise<void> {
    const { mirror } = await this.#open();
    const copy = await workingCopy(mirror, this.folders, checkout.commit);
    const tree = await gradedTree(copy.git, await treeOf(copy.git, copy.snapshot), submission);
    await this.#fill(mirror, copy, checkout, tree, []);
    await mirror.gitAt(copy.top)(["read-tree", "HEAD"]);
  }

  /** Puts the commit's files at `place`, and says how many they are. */
  async lendSource({ commit }: Checkout, place: string): Promise<number> {
    const { files, giveBack } = await (await this.#open()).sources.lend(commit, place);
    this.#releases.unshift(giveBack);
    return files;
  }

  /** It must follow the end of the agent's processes. It never fails a call that has been paid for. */
  async release(): Promise<void> {
    for (const release of this.#releases.splice(0))
      await Promise.resolve(release()).catch(logFailure("warn", "a copy of the source was lost"));
  }

  #open(): Promise<OpenRepository> {
    const { repositories, blobs, digest } = this.access;
    return this.#hold(repositories.open(blobs, digest));
  }

  /** Gives the paths that setup left. The commit's files are written last, so they win. */
  async #fill(
    mirror: Mirror,
    copy: WorkingCopy,
    { commit, setup }: Checkout,
    tree: string,
    without: string[],
  ): Promise<string[]> {
    const left =
      setup && (await this.#hold(this.access.repositories.leftovers(mirror, commit, setup, this.confinement)));
    async function writeFiles(root: string): Promise<void> {
      if (left) await copyLeftovers(left, root);
      await checkOut(copy, tree, without);
    }
    const jobs = [writeFiles(this.folders.root), addHistory(mirror, copy)];
    // Nothing may still be writing to a workspace that a failure gives up.
    await Promise.allSettled(jobs);
    await Promise.all(jobs);
    return left?.paths ?? [];
  }

  /** Other calls may wait for the same thing, so a call that is stopped leaves it to go on. */
  async #hold<Value>({ value, release }: Held<Value>): Promise<Value> {
    this.#releases.push(release);
    const waiting = following(this.signal);
    const stopped = aborted(waiting.signal).then(() => Promise.reject(new Error("the call was stopped")));
    return Promise.race([value, stopped]).finally(() => waiting.abort());
  }
}
