import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { sum } from "../base/lists.ts";
import { logFailure } from "../base/logger.ts";
import { harnessMatcher } from "../harness/placement.ts";
import { differences, isAbsent, isSubmodule } from "../tasks/repository/tree.ts";
import { treeOf } from "./index-file.ts";
import type { Mirror } from "./mirror.ts";
import { checkOut } from "./working-copy.ts";

interface Copy {
  /** Holds its index, and its files while they are not lent. */
  folder: string;
  commit?: string;
  files: number;
  /** Absent where the files are more than the commit's own tree, as with submodules. */
  isLeftOut?: (path: string) => boolean;
}

export interface LentSource {
  files: number;
  giveBack(): Promise<void>;
}

/**
 * Copies of the source for the roles that only read it. One is moved into a workspace and out again, so there are as
 * many as calls at once, and going to another commit writes only what differs.
 */
export class SourcePool {
  readonly #idle: Copy[] = [];

  constructor(
    private readonly mirror: Mirror,
    private readonly folder: string,
  ) {}

  async lend(commit: string, place: string): Promise<LentSource> {
    const fitting = this.#idle.findIndex((copy) => copy.commit === commit);
    const [copy = this.#newCopy()] = this.#idle.splice(fitting, 1);
    const top = join(copy.folder, "source");
    if (copy.commit !== commit && !(await this.#stepTo(commit, copy, top))) await this.#turnTo(commit, copy, top);
    renameSync(top, place);
    const lentAt = join(copy.folder, "lent");
    writeFileSync(lentAt, commit);
    const giveBack = async () => {
      const isWhole = await isUntouched(place, lentAt).catch(logFailure("debug", "a lent source cannot be looked at"));
      if (!isWhole) return rm(copy.folder, { recursive: true, force: true });
      renameSync(place, top);
      this.#idle.push(copy);
    };
    return { files: copy.files, giveBack };
  }

  #newCopy(): Copy {
    const folder = mkdtempSync(join(this.folder, "source-"));
    mkdirSync(join(folder, "source"));
    return { folder, files: 0 };
  }

  /** Looks only at the files that differ. False if that is not enough, since they concern a harness or a submodule. */
  async #stepTo(commit: string, copy: Copy, top: string): Promise<boolean> {
    const { commit: from, isLeftOut } = copy;
    if (!from || !isLeftOut) return false;
    const git = this.mirror.gitOver(top, join(copy.folder, "index"));
    const [changes] = await Promise.all([
      differences(git, from, commit),
      git(["read-tree", "--reset", "-u", from, commit]),
    ]);
    const paths = changes.map(([{ path }]) => path);
    if (changes.flat().some(isSubmodule) || paths.some(isLeftOut) || paths.some(harnessMatcher(paths))) return false;
    const added = sum(changes.map(([before, after]) => Number(isAbsent(before)) - Number(isAbsent(after))));
    Object.assign(copy, { commit, files: copy.files + added });
    return true;
  }

  /** The commit's own harness is left out, since no solver worked under it. */
  async #turnTo(commit: string, copy: Copy, top: string): Promise<void> {
    const snapshot = await this.mirror.snapshotOf(commit);
    const index = join(copy.folder, "index");
    const tree = await treeOf(this.mirror.gitOver(top, `${index}-tree`), snapshot);
    const paths = snapshot.files.map(({ path }) => path);
    const isOfHarness = harnessMatcher(paths);
    const isLeftOut = (path: string) => isOfHarness(path) || this.mirror.isWithheld(path);
    const without = paths.filter(isLeftOut);
    await checkOut({ top, index, git: this.mirror.gitOver(top, index), snapshot }, tree, without);
    Object.assign(copy, {
      commit,
      files: paths.length - without.length,
      isLeftOut: tree === commit ? isLeftOut : undefined,
    });
  }
}

/** Any change to a file or a folder moves its ctime, which no agent can set back. */
async function isUntouched(place: string, marker: string): Promise<boolean> {
  if (realpathSync(place) !== place) return false;
  return (await promisify(execFile)("find", [place, "-cnewer", marker, "-print", "-quit"])).stdout === "";
}
