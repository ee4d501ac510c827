// The user's own repository, which is only ever read.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../../events/digest.ts";
import type { Environment } from "../../base/environment.ts";
import { asLines, type Git, gitIn, itemsIn, linesIn, shortId } from "../../base/git.ts";
import { globMatcher } from "../../base/globs.ts";
import { refusal } from "../../base/refusal.ts";
import { messageOf } from "../../base/user-error.ts";
import { counted, figure, oneLine } from "../../base/wording.ts";
import { MAX_HISTORY_BYTES, MAX_TRACKED_FILES } from "../limits.ts";
import { entriesOf, isSubmodule, type TreeEntry } from "./tree.ts";

const LFS_RULE = /^[ \t]*[^#\s].*\sfilter=lfs\b/m;

/** A commit of the repository, or of a submodule, by the folder in which git finds it. */
export interface Tip {
  folder: string;
  commit: string;
}

export interface CommitFacts {
  /** The commit, and those of its submodules. */
  tips: Tip[];
  /** A digest of the files that setup depends on. */
  setupState: string;
}

export class UserRepository {
  readonly git: Git;
  readonly #environment: Environment;
  readonly #isSetupFile: (path: string) => boolean;
  readonly #commits = new Map<string, Promise<string>>();
  readonly #facts = new Map<string, Promise<CommitFacts>>();
  /** Neighbouring commits have nearly the same paths, and matching is the larger part of reading one. */
  readonly #matched = new Map<string, boolean>();

  private constructor(
    readonly top: string,
    environment: Environment,
    setupFiles: string[],
  ) {
    this.#environment = environment;
    this.git = this.gitAt(top);
    this.#isSetupFile = globMatcher(setupFiles);
  }

  static async open(path: string, environment: Environment, setupFiles: string[] = []): Promise<UserRepository> {
    const top = await gitIn(
      path,
      environment,
    )(["rev-parse", "--show-toplevel"]).catch((error: unknown) => {
      if (!messageOf(error).startsWith("git rev-parse")) throw error;
      const fix = messageOf(error).includes("dubious ownership")
        ? 'it is another user\'s, so allow it with "git config --global --add safe.directory FOLDER"'
        : "name a folder of a clone";
      throw refusal("repo.path", `${path} is in no git repository that you can read; ${fix}`);
    });
    const repository = new UserRepository(realpathSync(top), environment, setupFiles);
    await repository.#checkWhole(repository.top);
    return repository;
  }

  gitAt(folder: string, variables?: Environment): Git {
    return gitIn(folder, this.#environment, variables);
  }

  /** Its top, and its other work trees. Any of them may hold a task's future. */
  async folders(): Promise<string[]> {
    const listed = await this.git(["worktree", "list", "--porcelain"]);
    return [this.top, ...(listed.match(/(?<=^worktree ).+/gm) ?? [])];
  }

  /** The commit that a name stands for. It is looked up once, so that a `HEAD` that moves cannot split a launch. */
  commitOf(name: string, place: string): Promise<string> {
    const fix = name === "HEAD" ? "commit your work first" : 'correct it, or bring it in with "git fetch"';
    const { message } = refusal(place, `${this.top} has no commit "${oneLine(name)}"; ${fix}`);
    const args = ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`];
    const commit = this.#commits.get(name) ?? this.git(args, { problem: message });
    this.#commits.set(name, commit);
    return commit;
  }

  /** Refuses a commit that cannot be checked out whole. */
  factsOf(commit: string): Promise<CommitFacts> {
    const facts = this.#facts.get(commit) ?? this.#examine(commit);
    this.#facts.set(commit, facts);
    return facts;
  }

  /** These commits and their submodules', by the folder that has them. */
  async tipsOf(commits: string[]): Promise<Map<string, string[]>> {
    const tips = new Map<string, Set<string>>();
    for (const each of commits) {
      for (const { folder, commit } of (await this.factsOf(each)).tips)
        tips.set(folder, (tips.get(folder) ?? new Set<string>()).add(commit));
    }
    return new Map([...tips].map(([folder, own]) => [folder, [...own]]));
  }

  /** Newest first, and never a commit before its child. */
  async history(commits: string[]): Promise<{ commit: string; parents: string[] }[]> {
    const listed = await this.git(["rev-list", "--date-order", "--parents", "--ignore-missing", "--stdin"], {
      input: asLines(commits.toSorted()),
    });
    return linesIn(listed)
      .map((line) => line.split(" "))
      .map(([commit = "", ...parents]) => ({ commit, parents }));
  }

  async checkSize(commits: string[]): Promise<void> {
    let bytes = 0;
    for (const [folder, tips] of await this.tipsOf(commits)) {
      bytes += Number(
        await this.gitAt(folder)(["rev-list", "--objects", "--disk-usage", "--stdin"], { input: asLines(tips) }),
      );
    }
    if (bytes <= MAX_HISTORY_BYTES) return;
    const [size, limit] = [bytes, MAX_HISTORY_BYTES].map((each) => `${figure(Math.ceil(each / 2 ** 20))} MiB`);
    throw refusal(
      this.top,
      `the history of the tasks' commits takes ${size}, over the limit of ${limit}; run "git gc", or work on a copy with less history`,
    );
  }

  /** Tracked files that differ from `HEAD`, and untracked ones that are not ignored. */
  async uncommitted(): Promise<string[]> {
    return itemsIn(await this.git(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"])).map(
      (item) => item.slice(3),
    );
  }

  async #checkWhole(folder: string): Promise<void> {
    const git = this.gitAt(folder);
    if ((await git(["rev-parse", "--is-shallow-repository"])) === "true") {
      throw refusal(
        folder,
        'is a shallow clone, and a solver needs its history; run "git fetch --unshallow", or in CI fetch with depth 0',
      );
    }
    // Reading a partial clone would fetch into it.
    if (/^(remote\..*\.promisor=true|extensions\.partialclone=)/m.test(await git(["config", "--local", "--list"]))) {
      throw refusal(folder, "is a partial clone, which lacks old files; clone it again without --filter");
    }
  }

  async #examine(commit: string): Promise<CommitFacts> {
    const tips: Tip[] = [{ folder: this.top, commit }];
    const setupFiles: TreeEntry[] = [];
    let count = 0;
    for (const tip of tips) {
      const entries = await entriesOf(this.gitAt(tip.folder), tip.commit);
      count += entries.length;
      if (count > MAX_TRACKED_FILES) {
        throw refusal(
          this.top,
          `commit ${shortId(commit)} has over ${counted(MAX_TRACKED_FILES, "file")}; work on a repository that holds a part of them`,
        );
      }
      await this.#refuseLfs(tip, entries);
      for (const entry of entries.filter(isSubmodule)) tips.push(await this.#submodule(tip, entry));
      setupFiles.push(...entries.filter(({ path }) => this.#matches(path)));
    }
    return { tips, setupState: digestOf(setupFiles) };
  }

  #matches(path: string): boolean {
    const matches = this.#matched.get(path) ?? this.#isSetupFile(path);
    this.#matched.set(path, matches);
    return matches;
  }

  async #refuseLfs({ folder, commit }: Tip, entries: TreeEntry[]): Promise<void> {
    for (const { id, path } of entries.filter(({ path }) => /(^|\/)\.gitattributes$/.test(path))) {
      if (!LFS_RULE.test(await this.gitAt(folder)(["cat-file", "blob", id]))) continue;
      const fix = "in a copy, run \"git lfs migrate export --everything --include='*'\"";
      throw refusal(
        folder,
        `${path} of commit ${shortId(commit)} puts files in Git LFS, and a solver would get only their pointers; ${fix}`,
      );
    }
  }

  async #submodule(parent: Tip, { path, id }: TreeEntry): Promise<Tip> {
    const folder = join(parent.folder, path);
    const lack = refusal(
      folder,
      `commit ${shortId(parent.commit)} needs this submodule at ${shortId(id)}; fetch it, as with "git submodule update --init --recursive"`,
    );
    if (!existsSync(join(folder, ".git"))) throw lack;
    await this.#checkWhole(folder);
    await this.gitAt(folder)(["cat-file", "-e", `${id}^{commit}`], { problem: lack.message });
    return { folder, commit: id };
  }
}
