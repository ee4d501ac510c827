// What a check runs on: the solver's work, with the tests and their runner's settings as the task has them.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as toml from "smol-toml";
import { tryParse } from "../base/failures.ts";
import type { Git } from "../base/git.ts";
import { Mapping } from "../base/parsing/mapping.ts";
import {
  diversionOf,
  hasRunnerKeys,
  isRunnerSetting,
  RUNNER_KEYS,
  testMatcher,
} from "../tasks/repository/test-files.ts";
import { differences, isAbsent, type TreeEntry } from "../tasks/repository/tree.ts";
import { patched, setEntries } from "./index-file.ts";

const JSON_FORM = { parse: JSON.parse, stringify: (table: Mapping) => `${JSON.stringify(table, null, 2)}\n` };

export interface Submission {
  patch: Uint8Array | undefined;
  tests: string[];
  hiddenTests: Uint8Array | undefined;
}

function withValueOf(own: Mapping, reference: Mapping, [key = "", ...deeper]: string[]): Mapping {
  const { [key]: _, ...rest } = own;
  if (deeper.length === 0) return key in reference ? { ...own, [key]: reference[key] } : rest;
  const tableIn = (table: Mapping) => Mapping.safeParse(table[key]).data ?? {};
  const inner = withValueOf(tableIn(own), tableIn(reference), deeper);
  return key in own || Object.keys(inner).length > 0 ? { ...own, [key]: inner } : rest;
}

/** The solver's file with the runner's keys of the reference. One that is gone or does not parse is the reference's. */
async function withRunnerKeys(git: Git, own: TreeEntry, reference: TreeEntry): Promise<TreeEntry> {
  if (isAbsent(own)) return reference;
  const form = own.path.endsWith(".json") ? JSON_FORM : toml;
  async function tableOf(entry: TreeEntry): Promise<Mapping | undefined> {
    if (isAbsent(entry)) return {};
    const text = await git(["cat-file", "blob", entry.id]);
    return Mapping.safeParse(tryParse(() => form.parse(text)).data).data;
  }
  const [ownTable, referenceTable] = [await tableOf(own), await tableOf(reference)];

  if (!ownTable || !referenceTable) return reference;
  const table = (RUNNER_KEYS[posix.basename(own.path)] ?? []).reduce(
    (table, key) => withValueOf(table, referenceTable, key.split(".")),
    ownTable,
  );
  if (isDeepStrictEqual(table, ownTable)) return own;
  return { ...own, id: await git(["hash-object", "-w", "--stdin"], { input: form.stringify(table) }) };
}

export async function gradedTree(git: Git, start: string, { patch, tests, hiddenTests }: Submission): Promise<string> {
  const reference = await patched(git, start, hiddenTests);
  const hidden = new Set((await differences(git, start, reference)).map(([{ path }]) => path));
  const solved = await patched(git, start, patch);
  const isTest = testMatcher(tests);
  async function isDiversion(path: string): Promise<boolean> {
    const place = diversionOf(path);
    return place !== undefined && (await git(["ls-tree", reference, "--", place])) === "";
  }
  const restored: TreeEntry[] = [];
  for (const [own, original] of await differences(git, solved, reference)) {
    const { path } = own;
    // With no hidden tests, writing one may be the task.
    const isOwnTest = hiddenTests === undefined && isAbsent(original);
    if (isRunnerSetting(path) || (isTest(path) && !isOwnTest)) restored.push(original);
    else if (hasRunnerKeys(path)) restored.push(await withRunnerKeys(git, own, original));
    else if (hidden.has(path) || (await isDiversion(path))) restored.push(original);
  }
  await setEntries(git, restored);
  return git(["write-tree"]);
}
