// Patches that are made from the user's history: a task's hidden tests, and a commit's own change.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Git } from "../../base/git.ts";
import { refusal } from "../../base/refusal.ts";
import { messageOf } from "../../base/user-error.ts";
import { hasRunnerKeys, isRunnerSetting, testMatcher } from "./test-files.ts";
import { differences, entriesOf, isSubmodule } from "./tree.ts";
import type { UserRepository } from "./user-repository.ts";

const PATHS_IN_ONE_COMMAND = 200;

export async function patchBetween(
  git: Git,
  from: string,
  to: string,
  isWanted = (_path: string) => true,
): Promise<Uint8Array> {
  const paths = (await differences(git, from, to))
    .flatMap((sides) => (sides.some(isSubmodule) ? [] : sides[0].path))
    .filter(isWanted);
  const parts: Uint8Array[] = [];
  while (paths.length > 0) {
    parts.push(
      await git.bytes([
        "diff-tree",
        "-p",
        "--binary",
        "--no-renames",
        from,
        to,
        "--",
        ...paths.splice(0, PATHS_IN_ONE_COMMAND),
      ]),
    );
  }
  return Buffer.concat(parts);
}

/** What makes one commit's tests, and their runner's settings, those of another. Undefined if neither has a test. */
export async function testsBetween(
  git: Git,
  from: string,
  to: string,
  tests: string[],
): Promise<Uint8Array | undefined> {
  const isTest = testMatcher(tests);
  const hasTest = async (commit: string) => (await entriesOf(git, commit)).some(({ path }) => isTest(path));
  if (!(await hasTest(to)) && !(await hasTest(from))) return undefined;
  return patchBetween(git, from, to, (path) => isTest(path) || isRunnerSetting(path) || hasRunnerKeys(path));
}

/** A patch from a list, as git takes it at this commit. A spreadsheet may have changed its line ends or cut the last. */
export async function fittingPatch(
  repository: UserRepository,
  commit: string,
  written: string,
  place: string,
): Promise<Uint8Array> {
  const folder = await mkdtemp(join(tmpdir(), "harness2-index-"));
  const git = repository.gitAt(repository.top, { GIT_INDEX_FILE: join(folder, "index") });
  const lines = /^(diff|---) .*\r\n/.test(written) ? written.replaceAll("\r\n", "\n") : written;
  const input = Buffer.from(lines.replace(/(?<!\n)$/, "\n"));
  try {
    await git(["-c", "core.splitIndex=false", "read-tree", commit]);
    await git(["apply", "--cached", "--check", "--whitespace=nowarn"], { input }).catch((error: unknown) => {
      throw refusal(
        place,
        `does not apply to the task's commit (${messageOf(error)}); make it with "git diff" against that commit`,
      );
    });
    return input;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
