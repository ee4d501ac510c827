import { type Digest, digestOf } from "../../../events/digest.ts";
import type { Reason } from "../../../events/reason.ts";
import type { EntryRetired } from "../../../events/refine/events.ts";
import type { Library } from "../../../events/refine/library.ts";
import { refineReason } from "../../../events/refine/reasons.ts";
import { Mode, REFINE } from "../../../events/refine/terms.ts";
import type { PinnedTask } from "../../../events/task.ts";
import type { RefineRecord, RefineScope } from "./record.ts";

export type LessonOf = (task: string, mode: Mode) => Digest | null;

/** A new pass has no lesson until it has reflected, so an earlier one stops counting as soon as a task re-runs. */
export function loggedLessons({ tasks }: RefineRecord): LessonOf {
  return (task, mode) => {
    const pass = tasks.get(task)?.pass;
    return (pass?.method.name === REFINE.name && pass.modes[mode]?.ending?.lesson) || null;
  };
}

/** Retired entries, each with the first launch that no longer reads it. */
export function retiredIn({ methodEvents }: Pick<RefineRecord, "methodEvents">): Map<Digest, number> {
  return new Map(methodEvents.map(({ launch, event }) => [(event as EntryRetired).entry, launch + 1]));
}

/** What a task reads: other runs' entries but its own, then those of the tasks before it. */
export function libraryFor(
  record: RefineRecord,
  scope: RefineScope,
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
  const retired = retiredIn(record);
  return library.filter(({ entry }) => scope.launch < (retired.get(entry) ?? Number.POSITIVE_INFINITY));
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
export function lessonsOf(record: RefineRecord, tasks: PinnedTask[]): Lesson[] {
  const [lessonOf, retired] = [loggedLessons(record), retiredIn(record)];
  return Mode.options.flatMap((mode) =>
    tasks.flatMap(({ id, domain }) => {
      const entry = lessonOf(id, mode);
      return entry === null ? [] : [{ task: id, domain, mode, entry, retired: retired.has(entry) }];
    }),
  );
}

export function libraryChanges(before: Library, after: Library): Reason[] {
  const entries = (library: Library, task: string) =>
    library.filter((item) => item.task === task).map((item) => item.entry);
  const tasks = new Set([...after, ...before].map(({ task }) => task));
  const changes = [...tasks].flatMap((task) => {
    const [was, is] = [entries(before, task), entries(after, task)];
    if (was.join() === is.join()) return [];
    return [
      refineReason(was.length === 0 ? "lesson-new" : is.length === 0 ? "lesson-gone" : "lesson-changed", { task }),
    ];
  });
  return changes.length > 0 ? changes : [refineReason("library-reordered")];
}
