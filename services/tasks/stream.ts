import { grouped } from "../base/lists.ts";
import { refusal, unknown } from "../base/refusal.ts";
import { oneLine } from "../base/wording.ts";
import { shuffled } from "./shuffle.ts";
import { readSplitFile } from "./split-file.ts";
import type { TaskRef, TaskSource } from "./task-source.ts";

const MAX_NOTICE_CHARS = 1000;

/** Which tasks a launch works on, and in what order. */
export interface StreamChoice {
  seed?: number;
  split?: "all" | "train" | "test";
  splitFile?: string;
  onlyDomains?: string[];
  onlyTasks?: string[];
  /** Per domain. */
  maxTasks?: number;
}

/** The filters come after the shuffle, so a pilot on a few tasks takes them in the order of the whole run. */
export async function taskStream(
  source: TaskSource,
  choice: StreamChoice,
  notice?: (line: string) => void,
): Promise<TaskRef[]> {
  const all = await source.list();
  const domains = choice.onlyDomains && domainsNamed(choice.onlyDomains, all);
  const ids = choice.onlyTasks && tasksNamed(choice.onlyTasks, all);
  const wanted = ({ id, domain }: TaskRef) => (domains?.has(domain) ?? true) && (ids?.has(id) ?? true);
  const chosen = inOrder(await inSplit(all, source, choice), choice.seed).map((tasks) => tasks.filter(wanted));
  const leftOut = chosen.flat().flatMap((task) => {
    const cause = source.unsupported?.(task);
    return cause === undefined ? [] : `${task.id} (${cause})`;
  });
  const [first] = leftOut;
  if (first && ids) throw refusal("--only-tasks", `cannot run ${first}`);
  for (const line of leftOut) notice?.(oneLine(`Left out ${line}.`, MAX_NOTICE_CHARS));
  const stream = chosen.flatMap((tasks) =>
    tasks.filter((task) => !source.unsupported?.(task)).slice(0, choice.maxTasks),
  );
  if (stream.length > 0) return stream;
  if (first) throw refusal(source.name, `no task can run${leftOut.length > 1 ? "; the first is" : ":"} ${first}`);
  const filters = [choice.splitFile && "--split", domains && "--only-domains", ids && "--only-tasks"];
  throw refusal(filters.filter(Boolean).join(" with ") || source.name, "no task is left; widen the choice");
}

async function inSplit(all: TaskRef[], source: TaskSource, { split = "all", splitFile }: StreamChoice) {
  if (splitFile === undefined) {
    if (split === "all") return all;
    throw refusal(`--split ${split}`, "needs a file that lists the two halves; add --split-file FILE");
  }
  const half = new Set((await readSplitFile(splitFile, source))[split]);
  return all.filter(({ id }) => half.has(id));
}

/** The tasks of each domain. */
function inOrder(tasks: TaskRef[], seed: number | undefined): TaskRef[][] {
  const sorted = tasks.toSorted((a, b) => byCodePoint(a.id, b.id));
  const arrange = <Item>(items: Item[], name: string) =>
    seed === undefined ? items : shuffled(items, `${seed}:${name}`);
  const domains = grouped(sorted, ({ domain }) => domain).sort(([a], [b]) => byCodePoint(a, b));
  return arrange(domains, "__domains__").map(([domain, own]) => arrange(own, domain));
}

/** UTF-8 bytes sort as code points do; JavaScript's own order differs beyond U+FFFF. */
export function byCodePoint(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/** A shell's completion leaves a slash after a folder's name. */
function tidy(name: string): string {
  return name.normalize().replace(/\/$/, "");
}

function domainsNamed(names: string[], all: TaskRef[]): Set<string> {
  const domains = new Set(all.map(({ domain }) => domain));
  const stray = names.find((typed) => !domains.has(tidy(typed)));
  if (stray !== undefined) throw refusal("--only-domains", unknown("domain", stray, [...domains]));
  return new Set(names.map(tidy));
}

/** An id's end is enough, as a list's own id is. The tasks are walked once, however many are named. */
function tasksNamed(names: string[], all: TaskRef[]): Set<string> {
  const ids = new Set(all.map(({ id }) => id));
  const endingIn = new Map<string, string[]>(names.map((typed) => [tidy(typed), []]));
  for (const id of ids) {
    for (const { index } of id.matchAll(/\//g)) endingIn.get(id.slice(index + 1))?.push(id);
  }
  const lastName = (id: string) => id.slice(id.lastIndexOf("/") + 1);
  const chosen = [...endingIn].map(([name, [found, second]]) => {
    if (ids.has(name)) return name;
    if (second) throw refusal("--only-tasks", `"${name}" fits both ${found} and ${second}; give the whole id`);
    if (found) return found;
    throw refusal("--only-tasks", unknown("task", name, name.includes("/") ? [...ids] : [...ids].map(lastName)));
  });
  return new Set(chosen);
}
