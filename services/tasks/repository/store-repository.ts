import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { StoredRepository } from "../../../events/checkout.ts";
import type { Digest } from "../../../events/digest.ts";
import { RelativePath } from "../../../events/relative-path.ts";
import { type BlobWriter, type CheckedBlobs, getValue, putValue } from "../../base/blobs/blobs.ts";
import { asLines, type Git, linesIn } from "../../base/git.ts";
import { isWithin } from "../../base/paths.ts";
import { entriesOf } from "./tree.ts";
import type { UserRepository } from "./user-repository.ts";

const NOTHING = { packs: [], tips: [], withheld: null };

/**
 * What setup builds at a later commit would hold the fix. So commits that share a state of its files share the setup of
 * the oldest among them that is their ancestor.
 */
async function setupCommitsOf(repository: UserRepository, commits: string[]): Promise<Record<string, string>> {
  const wanted = new Set(commits);
  const setupCommits: Record<string, string> = {};
  /** For each commit, where each state was first set up among its ancestors. */
  const known = new Map<string, ReadonlyMap<string, string>>();
  for (const { commit, parents } of (await repository.history(commits)).reverse()) {
    const [only, ...others] = new Set(parents.flatMap((parent) => known.get(parent) ?? []));
    let states = only && others.length === 0 ? only : new Map([...others, only ?? []].flatMap((each) => [...each]));
    if (wanted.has(commit)) {
      const { setupState } = await repository.factsOf(commit);
      if (!states.has(setupState)) states = new Map(states).set(setupState, commit);
      setupCommits[commit] = states.get(setupState) ?? commit;
    }
    known.set(commit, states);
  }
  return setupCommits;
}

/** Every version of the files under `path`, less any that a task's commit also has elsewhere. */
async function filesEverUnder({ git }: UserRepository, path: string, commits: string[]): Promise<Set<string>> {
  const onlyFiles = ["--objects", "--no-object-names", "--filter=object:type=blob", "--filter-provided-objects"];
  const files = new Set(
    linesIn(
      await git(["rev-list", ...onlyFiles, "--full-history", "--stdin", "--", path], { input: asLines(commits) }),
    ),
  );
  for (const commit of files.size > 0 ? commits : []) {
    for (const entry of await entriesOf(git, commit)) if (!isWithin(entry.path, path)) files.delete(entry.id);
  }
  return files;
}

/** What an earlier launch stored, if all of it is intact and was withheld in the same way. */
async function reusable(blobs: CheckedBlobs, digest: Digest | undefined, path: string | undefined) {
  const stored = digest && (await blobs.check(digest)) && (await getValue(blobs, StoredRepository, digest));
  if (!stored || stored.withheld?.path !== path) return NOTHING;
  for (const pack of stored.packs) if (!(await blobs.check(pack))) return NOTHING;
  return stored;
}

async function putPack(blobs: BlobWriter, git: Git, objects: string[]): Promise<Digest> {
  const folder = await mkdtemp(join(tmpdir(), "harness2-pack-"));
  try {
    // Asked for a named file, git would first write it among the user's objects.
    const file = join(folder, "pack");
    await git(["pack-objects", "--quiet", "--delta-base-offset", "--stdout"], { input: asLines(objects), file });
    return (await blobs.putFile(file)).digest;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export interface Storing {
  commits: string[];
  /** The real path of the tasks, which hold their grading. */
  tasks?: string;
  /** What the run's last launch pinned. */
  earlier?: Digest | undefined;
}

/** Stores the commits with their history, each object once. Nothing is masked, since a changed byte would spoil a pack. */
export async function storeRepository(
  blobs: CheckedBlobs,
  repository: UserRepository,
  { commits, tasks, earlier }: Storing,
): Promise<Digest> {
  const path = tasks && RelativePath.safeParse(relative(repository.top, tasks)).data;
  const before = await reusable(blobs, earlier, path);
  const withheld = path ? await filesEverUnder(repository, path, commits) : new Set<string>();
  const [packs, tips] = [[...before.packs], new Set<string>(before.tips)];
  for (const [folder, wanted] of await repository.tipsOf(commits)) {
    const git = repository.gitAt(folder);
    const lacking = wanted.filter((commit) => !tips.has(commit));
    if (lacking.length === 0) continue;
    const input = asLines([...lacking, ...[...tips].map((commit) => `^${commit}`)]);
    const listed = linesIn(await git(["rev-list", "--objects", "--ignore-missing", "--stdin"], { input }));
    const objects = listed.filter((line) => !withheld.has(line.split(" ", 1)[0] ?? ""));
    if (objects.length > 0) packs.push(await putPack(blobs, git, objects));
    for (const commit of lacking) tips.add(commit);
  }
  const files = [...new Set([...(before.withheld?.files ?? []), ...withheld])].sort();
  return putValue(blobs, {
    packs,
    tips: [...tips].sort(),
    withheld: path ? { path, files } : null,
    setupCommits: await setupCommitsOf(repository, commits),
  } satisfies StoredRepository);
}
