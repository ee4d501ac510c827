import { type Digest, digestOf } from "../../../events/digest.ts";
import type { Library } from "../../../events/refine/library.ts";
import { Mode, type PinnedTask } from "../../../events/refine/terms.ts";
import type { RunRecord } from "../run-record.ts";
import type { Scope } from "../scope.ts";

export type LessonOf = (task: string, mode: Mode) => Digest | null;

/** A new pass has no lesson until it has reflected, so an earlier one stops counting as soon as a task re-runs. */
export function loggedLessons({ tasks }: RunRecord): LessonOf {
  return (task, mode) => tasks.get(task)?.pass?.modes[mode]?.ending?.lesson ?? null;
}

/** What a task reads: other runs' entries but its own, then those of the tasks before it. */
export function libraryFor(
  record: RunRecord,
  scope: Scope,
  task: PinnedTask,
  mode: Mode,
  lessonOf: LessonOf = loggedLessons(record),
): Library {
  if (!scope.pins.library) return [];
  const library: Library = scope.shared
    .filter((lesson) => lesson.mode === mode && lesson.domain === task.domain && lesson.task !== task.id)
    .map(({ task, entry }) => ({ task, entry }));
  const shared = new Set(library.map(({ entry }) => entry));
  for (const { id } of scope.domains.get(task.domain) ?? []) {
    if (id === task.id) break;
    const entry = lessonOf(id, mode);
    if (entry !== null && !shared.has(entry)) library.push({ task: id, entry });
  }
  return library.filter(({ entry }) => scope.launch < (record.retired.get(entry) ?? Number.POSITIVE_INFINITY));
}

/** The digest under which a library is stored, or null for an empty one. */
export function libraryDigest(library: Library): Digest | null {
  return library.length === 0 ? null : digestOf(library);
}

export interface Lesson {
  task: string;
  domain: string;
  mode: Mode;
  entry: Digest;
  retired: boolean;
}

/** The run's own lessons, in stream order. */
export function lessonsOf(record: RunRecord, tasks: PinnedTask[]): Lesson[] {
  const lessonOf = loggedLessons(record);
  return Mode.options.flatMap((mode) =>
    tasks.flatMap(({ id, domain }) => {
      const entry = lessonOf(id, mode);
      return entry === null ? [] : [{ task: id, domain, mode, entry, retired: record.retired.has(entry) }];
    }),
  );
}

export function describeLibraryChanges(before: Library, after: Library): string[] {
  const entries = (library: Library, task: string) =>
    library.filter((item) => item.task === task).map((item) => item.entry);
  const tasks = new Set([...after, ...before].map(({ task }) => task));
  const changes = [...tasks].flatMap((task) => {
    const [was, is] = [entries(before, task), entries(after, task)];
    if (was.join() === is.join()) return [];
    return [`the lesson of ${task} ${was.length === 0 ? "is new" : is.length === 0 ? "is gone" : "changed"}`];
  });
  return changes.length > 0 ? changes : ["the order of the library changed"];
}
