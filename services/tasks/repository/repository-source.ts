import { realpathSync } from "node:fs";
import { basename, relative } from "node:path";
import type { Checkout } from "../../../events/checkout.ts";
import { gradedBy } from "../../../events/rubric.ts";
import type { Environment } from "../../base/environment.ts";
import { once } from "../../base/once.ts";
import { isWithin } from "../../base/paths.ts";
import { refusal } from "../../base/refusal.ts";
import { oneLine, someOf } from "../../base/wording.ts";
import { harnessMatcher } from "../../harness/placement.ts";
import type { Revisions, TaskRef, TaskRubric, TaskSource } from "../task-source.ts";
import { fittingPatch, testsBetween } from "./patches.ts";
import type { RepoSettings } from "./repo-settings.ts";
import { storeRepository } from "./store-repository.ts";
import { UserRepository } from "./user-repository.ts";

const MAX_NAMED_FILES = 3;

async function checkoutOf(
  repository: UserRepository,
  { setup }: RepoSettings,
  { place, commit = "HEAD" }: Revisions,
): Promise<Checkout> {
  const id = await repository.commitOf(commit, `${place}: commit`);
  await repository.factsOf(id);
  return { commit: id, ...(setup && { setup }) };
}

/** How a check grades a patch for the task that starts at these revisions. */
export async function patchGradingOf(
  repository: UserRepository,
  repo: RepoSettings,
  revisions: Revisions,
): Promise<TaskRubric["patched"]> {
  const { place, testsFrom, testPatch } = revisions;
  const checkout = await checkoutOf(repository, repo, revisions);
  const grading = { checkout, tests: repo.tests, timeoutSeconds: repo.checkSeconds };
  if (testPatch)
    return {
      ...grading,
      hiddenTests: await fittingPatch(repository, checkout.commit, testPatch, `${place}: testPatch`),
    };
  if (!testsFrom) return grading;
  const from = await repository.commitOf(testsFrom, `${place}: testsFrom`);
  const hiddenTests = await testsBetween(repository.git, checkout.commit, from, repo.tests);
  if (hiddenTests) return { ...grading, hiddenTests };
  const fix = "correct its globs, which start at the repository's top";
  throw refusal(`${place}: testsFrom`, `no file of "${oneLine(testsFrom)}" matches repo.tests; ${fix}`);
}

async function uncommittedNotice(repository: UserRepository, tasks: string): Promise<string[]> {
  const own = [relative(repository.top, tasks), "harness", ".gitignore"];
  const uncommitted = await repository.uncommitted();
  const isOfHarness = harnessMatcher(uncommitted, uncommitted);
  const isOwn = (path: string) => basename(path) === "harness2.yaml" || own.some((ours) => isWithin(path, ours));
  const paths = uncommitted.filter((path) => !isOfHarness(path) && !isOwn(path));
  if (paths.length === 0) return [];
  const names = someOf(
    paths.map((path) => oneLine(path)),
    MAX_NAMED_FILES,
  );
  return [
    `The repository has uncommitted changes: ${names}. Solvers get only committed files, and the harness as it is now.`,
  ];
}

/** The same tasks, each done in a checkout. `tasksPath` is their list or folder. */
export function repositorySource(
  plain: TaskSource,
  repo: RepoSettings,
  tasksPath: string,
  environment: Environment,
): TaskSource {
  const open = once(() => UserRepository.open(repo.path, environment, repo.setup?.files));
  const revisionsOf = (task: TaskRef): Revisions => plain.revisions?.(task) ?? { place: task.id };
  const startOf = async (task: TaskRef) => checkoutOf(await open(), repo, revisionsOf(task));
  async function commitsOf(tasks: TaskRef[]): Promise<string[]> {
    const commits = new Set<string>();
    for (const task of tasks) commits.add((await startOf(task)).commit);
    return [...commits];
  }

  async function rubric(task: TaskRef): Promise<TaskRubric | undefined> {
    const [own, revisions] = [await plain.rubric?.(task), revisionsOf(task)];
    const isByCommand = own ? own.command !== undefined && gradedBy(own) === "check" : repo.check !== undefined;
    if (isByCommand && plain.rules.deliverable !== "reply") {
      const checked = own ?? { description: "", criteria: [], otherLines: [], command: repo.check };
      return { ...checked, patched: await patchGradingOf(await open(), repo, revisions) };
    }
    if (!revisions.testsFrom && !revisions.testPatch) return own;
    const fix =
      isByCommand || own
        ? "remove them, or grade a patch by a check"
        : 'add "check: COMMAND" under repo in the settings';
    throw refusal(revisions.place, `has hidden tests, which no check would run; ${fix}`);
  }

  return {
    name: plain.name,
    get rules() {
      return plain.rules;
    },
    defaultHarness: () => plain.defaultHarness(),
    list: () => plain.list(),
    grading: async () => (await plain.grading?.()) ?? new Set(),
    notices: async () => [
      ...((await plain.notices?.()) ?? []),
      ...(await uncommittedNotice(await open(), realpathSync(tasksPath))),
    ],
    read: async (task) => ({ ...(await plain.read(task)), checkout: await startOf(task) }),
    rubric,
    revisions: revisionsOf,
    repository: {
      history: async (commits) => (await open()).history(commits),
      top: async () => (await open()).top,
      folders: async () => (await open()).folders(),
      check: async (tasks) => (await open()).checkSize(await commitsOf(tasks)),
      store: async (blobs, tasks, earlier) =>
        storeRepository(blobs, await open(), {
          commits: await commitsOf(tasks),
          tasks: realpathSync(tasksPath),
          earlier,
        }),
    },
  };
}
