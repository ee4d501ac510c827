import { existsSync, realpathSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import type { TaskRules } from "../../../events/task.ts";
import type { SourceFile } from "../../base/blobs/folder.ts";
import { refusal } from "../../base/refusal.ts";
import { orProblem, UserError } from "../../base/user-error.ts";
import { oneLine, someOf } from "../../base/wording.ts";
import { defaultHarness } from "../../harness/base-harness.ts";
import { catalogue } from "../catalogue.ts";
import { listInputFiles, type Withheld } from "../input-files.ts";
import type { TaskSource } from "../task-source.ts";
import type { Columns } from "./columns.ts";
import type { ListedTask } from "./listed-task.ts";
import { readList } from "./read-list.ts";

const MAX_NAMED_FIELDS = 20;

type Deliverable = TaskRules["deliverable"];

/** A file in which each row is a task. It holds the answers, so all of it is grading material. */
export function listSource(
  file: string,
  deliverable: Deliverable,
  columns: Columns = {},
  inRepository = false,
): TaskSource {
  const { found, find, list, grading } = catalogue(file, () => load(file, deliverable, columns, inRepository));
  return {
    name: parse(file).name,
    get rules() {
      return found().rules;
    },
    defaultHarness: async () => defaultHarness(),
    list,
    grading,
    notices: async () => unusedNotice(file, found().unused),
    revisions: ({ id }) => ({ place: find(id).place, ...find(id).revisions }),
    async rubric({ id }) {
      const { request, grading } = find(id);
      return grading && { description: request, otherLines: [], ...grading };
    },
    async read({ id }) {
      const task = find(id);
      return { request: task.request, input: inputOf(task, dirname(file), found().withheld) };
    },
  };
}

function load(file: string, deliverable: Deliverable, columns: Columns, inRepository: boolean) {
  if (inRepository && !existsSync(file))
    throw refusal(file, 'not found; check the path, or have "harness2 mine" write tasks from the history');
  const { tasks, unused } = readList(file, columns);
  const stray = inRepository ? undefined : tasks.find(({ revisions }) => revisions);
  if (stray)
    throw refusal(
      stray.place,
      'names a commit or hidden tests, but the settings name no repository; add "repo: { path: FOLDER }"',
    );
  const grading = new Set([realpathSync.native(file)]);
  const dotenv = [join(dirname(file), ".env")].filter(existsSync).map((path) => realpathSync.native(path));
  const rules: TaskRules = {
    deliverable: deliverableOf(tasks, deliverable),
    answerKeyPaths: [],
    requiredPhrases: [],
    guidance: "",
  };
  const withheld = new Set([...grading, ...dotenv]);
  return { tasks, unused, rules, grading, withheld };
}

/** All tasks of a run deliver one kind of thing. One row must not silently make the others lose their files. */
function deliverableOf(tasks: ListedTask[], chosen: Deliverable): Deliverable {
  const exact = tasks.find(({ grading }) => grading?.expected !== undefined);
  const other = tasks.find(({ grading }) => grading?.expected === undefined);
  if (!exact) return chosen;
  if (!other || chosen === "reply") return "reply";
  throw refusal(
    other.place,
    `has no expected answer, but ${exact.place} has one, which makes every task deliver a reply; give it one, ` +
      'move it to another list, or say "deliverable: reply" in the settings',
  );
}

function inputOf({ files, place }: ListedTask, folder: string, withheld: Withheld): SourceFile[] {
  const input = new Map<string, SourceFile>();
  for (const path of files) {
    const found = orProblem(() => listInputFiles(join(folder, path), path, withheld));
    if (found instanceof UserError) throw refusal(`${place}: files`, found.message);
    for (const file of found) input.set(file.path, file);
  }
  return [...input.values()];
}

function unusedNotice(file: string, unused: string[]): string[] {
  if (unused.length === 0) return [];
  const names = unused.map((name) => `"${oneLine(name)}"`);
  return [`Unused fields of ${oneLine(parse(file).base)}, which reach no agent: ${someOf(names, MAX_NAMED_FIELDS)}.`];
}
