import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { deflateSync } from "node:zlib";
import type { StoredRepository } from "../../events/checkout.ts";
import type { BlobReader } from "../base/blobs/blobs.ts";
import type { Environment } from "../base/environment.ts";
import { asLines, type Git, gitIn } from "../base/git.ts";
import { isWithin } from "../base/paths.ts";
import { entriesOf, isSubmodule, type TreeEntry } from "../tasks/repository/tree.ts";

const SHA1_CHARS = 40;
const WITHHELD_TEXT = "harness2 withholds this file, which holds the tasks and their grading.\n";
/** No setting of the machine may name a filter or a hook, which a solver's `.gitattributes` could then start. */
const NO_SETTINGS = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1", LC_ALL: "C" };

/** A commit's files, with those of its submodules in their places. */
export interface Snapshot {
  commit: string;
  files: TreeEntry[];
  /** Those of the commit itself. Theirs are only files here. */
  submodules: TreeEntry[];
}

/** A worker's copy of a run's commits. It holds the future of most tasks, so no agent is ever shown it. */
export class Mirror {
  readonly git: Git;
  readonly #folder: string;
  readonly #environment: Environment;

  private constructor(
    readonly stored: StoredRepository,
    folder: string,
    { PATH }: Environment,
  ) {
    this.#folder = folder;
    this.#environment = { PATH, ...NO_SETTINGS };
    this.git = this.gitAt(folder);
  }

  static async build(
    blobs: BlobReader,
    stored: StoredRepository,
    folder: string,
    environment: Environment,
  ): Promise<Mirror> {
    const mirror = new Mirror(stored, folder, environment);
    await mirror.git(["init", "--bare", ...mirror.initFlags]);
    for (const pack of stored.packs)
      await mirror.git(["index-pack", "--stdin"], { input: Readable.from(blobs.read(pack)) });
    for (const id of stored.withheld?.files ?? []) mirror.#standIn(id);
    return mirror;
  }

  get initFlags(): string[] {
    const format = this.stored.tips.some(({ length }) => length > SHA1_CHARS) ? "sha256" : "sha1";
    return ["--quiet", "--template=", "--initial-branch=main", `--object-format=${format}`];
  }

  /** For a repository that no agent has touched yet. */
  gitAt(folder: string, variables?: Environment): Git {
    return gitIn(folder, this.#environment, variables);
  }

  /** Git on a folder's files, with an index of ours. Whatever `.git` the folder holds plays no part. */
  gitOver(top: string, index: string): Git {
    return this.gitAt(top, { GIT_DIR: this.#folder, GIT_WORK_TREE: top, GIT_INDEX_FILE: index });
  }

  isWithheld(path: string): boolean {
    return this.stored.withheld !== null && isWithin(path, this.stored.withheld.path);
  }

  async snapshotOf(commit: string): Promise<Snapshot> {
    const entries = await entriesOf(this.git, commit);
    const submodules = entries.filter(isSubmodule);
    let files = entries.filter((entry) => !isSubmodule(entry));
    for (const { id, path } of submodules) {
      files = files.concat(
        (await this.snapshotOf(id)).files.map((file) => ({ ...file, path: `${path}/${file.path}` })),
      );
    }
    return { commit, files, submodules };
  }

  /** Gives a new repository exactly the objects that the commit leads to. */
  async copyHistory(commit: string, gitFolder: string): Promise<void> {
    // The mirror's deltas are reused, and looking for better ones would take longer than all the rest.
    await this.git(
      ["pack-objects", "--quiet", "--revs", "--window=1", "--delta-base-offset", join(gitFolder, "objects/pack/pack")],
      { input: asLines([commit]) },
    );
  }

  /** A commit cannot lose a file and keep its id, so the file gets other content. Only `git fsck` minds. */
  #standIn(id: string): void {
    const folder = join(this.#folder, "objects", id.slice(0, 2));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, id.slice(2)), deflateSync(`blob ${WITHHELD_TEXT.length}\0${WITHHELD_TEXT}`));
  }
}
