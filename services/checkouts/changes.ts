// Takes a solver's patch. Its own `.git` is never used: a setting there could make git run a program outside the sandbox.
import { accessSync, constants, lstatSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asItems, asLines, type Git, itemsIn, linesIn } from "../base/git.ts";
import { logFailure } from "../base/logger.ts";
import { figure, oneLine } from "../base/wording.ts";
import { isAbsent, isSubmodule, type TreeEntry } from "../tasks/repository/tree.ts";
import { patternOf, type WorkingCopy } from "./working-copy.ts";

export const MAX_PATCH_FILES = 5_000;
export const MAX_PATCH_BYTES = 64 * 2 ** 20;
const MAX_NESTED_REPOSITORIES = 8;
const LINK_MODE = "120000";

export interface PatchScope {
  /** The tree that the solver started from. */
  tree: string;
  /** Untracked files, and folders ending in a slash, that were there before it. */
  added: string[];
  /** Whether a path is no part of the work, whatever happened to it. */
  isApart(path: string): boolean;
  /** Whether a new file is one that tools leave behind unasked. */
  isJunk(path: string): boolean;
}

async function newFiles({ git, top, index }: WorkingCopy, { added, isJunk }: PatchScope): Promise<string[]> {
  const ignored = `${index}-ignored`;
  writeFileSync(ignored, asLines(added.map(patternOf)));
  // That file only saves git a walk: a solver's `.gitignore` outranks it, so what git lists is filtered again.
  // The final slash goes, since a link in the place of such a folder would otherwise replace it in the check.
  const before = new Set(added.map((path) => path.replace(/\/$/, "")));
  const wasThere = (path: string) =>
    before.has(path) || [...path.matchAll(/\//g)].some(({ index }) => before.has(path.slice(0, index)));
  for (let depth = 0; ; depth++) {
    const listed = itemsIn(
      await git(["ls-files", "-z", "--others", "--exclude-standard", `--exclude-from=${ignored}`]),
    );
    const paths = listed.filter((path) => !wasThere(path) && !isJunk(path));
    // Git names a repository inside the checkout, and not its files.
    const nested = paths.filter((path) => path.endsWith("/"));
    if (nested.length === 0 || depth === MAX_NESTED_REPOSITORIES) return paths;
    for (const folder of nested) rmSync(join(top, folder, ".git"), { recursive: true, force: true });
  }
}

/** Undefined for what git cannot hold, or we cannot read. */
function sizeOf(file: string): number | undefined {
  try {
    const stats = lstatSync(file);
    if (stats.isFile()) accessSync(file, constants.R_OK);
    return stats.isFile() || stats.isSymbolicLink() ? stats.size : undefined;
  } catch (error) {
    return logFailure("debug", "a changed file cannot be read")(error);
  }
}

function withinLimits(top: string, paths: string[]): { taken: string[]; leftOut: string[] } {
  const [taken, leftOut]: [string[], string[]] = [[], []];
  let bytes = 0;
  for (const path of paths) {
    const size = sizeOf(join(top, path));
    const leaveOut = (reason: string) => leftOut.push(`${oneLine(path)}: ${reason}`);
    if (size === undefined) leaveOut("could not be read");
    else if (taken.length >= MAX_PATCH_FILES) leaveOut(`past the limit of ${figure(MAX_PATCH_FILES)} files in a patch`);
    else if (bytes + size > MAX_PATCH_BYTES) leaveOut(`past the limit of ${MAX_PATCH_BYTES / 2 ** 20} MiB in a patch`);
    else {
      taken.push(path);
      bytes += size;
    }
  }
  return { taken, leftOut };
}

/** Git counts a file as changed when `.gitattributes` asks for other line ends than it was committed with. */
async function withoutUntouched(git: Git, paths: string[], committed: Map<string, string>): Promise<string[]> {
  const files = paths.filter((path) => committed.has(path) && !/^"|[\r\n]/.test(path));
  if (files.length === 0) return paths;
  const ids = linesIn(await git(["hash-object", "--no-filters", "--stdin-paths"], { input: asLines(files) }));
  const untouched = new Set(files.filter((path, index) => ids[index] === committed.get(path)));
  return paths.filter((path) => !untouched.has(path));
}

/** Writes all that differs from the start to `file`, and says what could not go in. */
export async function takePatch(copy: WorkingCopy, scope: PatchScope, file: string): Promise<string[]> {
  const { git, top } = copy;
  const update = (flags: string[], paths: string[]) =>
    git(["update-index", ...flags, "-z", "--stdin"], { input: asItems(paths) });
  // This notes the files that were only touched, as by a formatter, so that they use up no limit.
  await git(["update-index", "-q", "--refresh"]);
  const status = await git(["diff-files", "-z", "--raw", "--no-renames"]);
  const changed = [...status.matchAll(/:(\d+) (\d+) (\w+) \w+ \w\0([^\0]+)\0/g)]
    .map(([, oldMode, mode = "", id = "", path = ""]) => ({ mode, path, id, isSameKind: mode === oldMode }))
    .filter(({ path }) => !scope.isApart(path));
  const isGone = (entry: TreeEntry) => isAbsent(entry) || isSubmodule(entry);
  await update(
    ["--force-remove"],
    changed.filter(isGone).map(({ path }) => path),
  );
  const created = (await newFiles(copy, scope)).filter((path) => !scope.isApart(path));
  const { taken, leftOut } = withinLimits(top, [
    ...changed.filter((entry) => !isGone(entry)).map(({ path }) => path),
    ...created,
  ]);
  const edited = changed.filter(({ mode, isSameKind }) => isSameKind && mode !== LINK_MODE);
  const committed = new Map(edited.map(({ path, id }) => [path, id]));
  await update(["--add", "--replace"], await withoutUntouched(git, taken, committed));
  await git(["diff-index", "--cached", "--patch", "--binary", "--find-renames", scope.tree], { file });
  return leftOut;
}
