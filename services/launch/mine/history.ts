// The commits of a repository, and what can be told of each without running anything.

import { asLines, type Git, linesIn } from "../../base/git.ts";
import { sum } from "../../base/lists.ts";
import { counted } from "../../base/wording.ts";
import { isRunnerSetting } from "../../tasks/repository/test-files.ts";
import type { Drop } from "./drops.ts";
import { MAX_FIX_FILES, MAX_FIX_LINES, MAX_MINED_COMMITS } from "./limits.ts";
import { withoutTrailers } from "./message.ts";

/** Programs write these, so their size says nothing of a task's. */
const LOCK_FILE = /(\.lock|-lock\.(json|yaml)|-shrinkwrap\.json|\bgo\.sum)$/;
/** A binary file has dashes for its numbers of lines. */
const CHANGE = /^\n?(\d+|-)\t(\d+|-)\t(.+)$/s;

export interface Commit {
  name: string;
  parents: string[];
  /** Less its trailers. */
  message: string;
  /** The paths of the tests that it changes. */
  tests: string[];
  /** All else that it changes, but for lock files and the test runner's settings. */
  code: { path: string; lines: number }[];
}

/** The newest first, down to `since`, which is left out. */
export async function commitNames(git: Git, since: string | undefined): Promise<string[]> {
  const range = ["HEAD", ...(since ? [`^${since}`] : [])];
  return linesIn(await git(["rev-list", `--max-count=${MAX_MINED_COMMITS}`, ...range, "--"]));
}

export async function readCommits(git: Git, names: string[], isTest: (path: string) => boolean): Promise<Commit[]> {
  const flags = ["--stdin", "--always", "-r", "-z", "--numstat", "--encoding=UTF-8", "--format=%H %P%x00%B"];
  const fields = (await git(["diff-tree", ...flags], { input: asLines(names) })).split("\0");
  const commits: Commit[] = [];
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? "";
    const [, added, removed, path] = CHANGE.exec(field) ?? [];
    if (path === undefined) {
      const [name, ...parents] = field.trim().split(" ");
      if (name) commits.push({ name, parents, message: withoutTrailers(fields[++index] ?? ""), tests: [], code: [] });
    } else if (isRunnerSetting(path) || LOCK_FILE.test(path)) continue;
    else if (isTest(path)) commits.at(-1)?.tests.push(path);
    else commits.at(-1)?.code.push({ path, lines: Number(added) + Number(removed) || 0 });
  }
  return commits;
}

/** Undefined for a commit that is worth a trial. */
export function dropAtSight({ parents, tests, code }: Commit): Drop | undefined {
  if (parents.length > 1) return { reason: "merge" };
  if (parents.length === 0) return { reason: "no-parent" };
  if (tests.length === 0) return { reason: "no-tests" };
  if (code.length === 0) return { reason: "only-tests" };
  const lines = sum(code.map((file) => file.lines));
  if (code.length <= MAX_FIX_FILES && lines <= MAX_FIX_LINES) return undefined;
  return { reason: "too-large", detail: `${counted(lines, "line")} in ${counted(code.length, "file")}` };
}
