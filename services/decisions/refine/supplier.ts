import type { Digest } from "../../../events/digest.ts";
import { distinctReasons, type Reason } from "../../../events/reason.ts";
import type { RefineEvent } from "../../../events/refine/events.ts";
import { Library } from "../../../events/refine/library.ts";
import { refineReason } from "../../../events/refine/reasons.ts";
import type { Mode } from "../../../events/refine/terms.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { getValue } from "../../base/blobs/blobs.ts";
import {
  type LessonOf,
  libraryChanges,
  libraryDigest,
  libraryFor,
  loggedLessons,
} from "../../projections/refine/library.ts";
import type { RefinePass, RefineRecord, RefineScope } from "../../projections/refine/record.ts";
import type { Supplier } from "../policy.ts";

const MAX_REASONS = 12;

/** Gives each mode of a task the lessons of the tasks before it. */
export function librarySupplier(record: RefineRecord, scope: RefineScope): Supplier<RefinePass> {
  const { modes, library: hasLibrary } = scope.pins;
  const logged = loggedLessons(record);
  /** By task, the lesson that each mode is sure to leave. */
  const foreseen = new Map<string, Map<Mode, Digest | null>>();
  /** By domain and mode, the first task whose lesson may yet change. */
  const doubted = new Map<string, Map<string, Reason>>();
  const lessonOf: LessonOf = (task, mode) => {
    const lesson = foreseen.get(task)?.get(mode);
    return lesson === undefined ? logged(task, mode) : lesson;
  };
  const libraryOf = (task: PinnedTask, mode: Mode) => libraryFor(record, scope, task, mode, lessonOf);
  const doubts = ({ domain }: PinnedTask) => doubted.get(domain) ?? new Map<string, Reason>();

  return {
    suppliesFor: (task) =>
      modes.map((mode) => {
        const entries = libraryOf(task, mode);
        return {
          name: mode,
          event: (generation): RefineEvent => ({
            type: "library.pinned",
            generation,
            mode,
            library: libraryDigest(entries),
          }),
          value: entries.length > 0 ? entries : undefined,
        };
      }),

    async changesSince(pass, blobs) {
      const task = scope.taskById.get(pass.inputs.task.id) ?? pass.inputs.task;
      const changes: Reason[] = [];
      for (const mode of modes) {
        const [read, now] = [pass.modes[mode]?.library, libraryOf(task, mode)];
        if (read === undefined || read === libraryDigest(now)) continue;
        const before = read !== null && (await blobs.check(read)) ? await getValue(blobs, Library, read) : [];
        changes.push(...libraryChanges(before, now));
      }
      return distinctReasons(changes).slice(0, MAX_REASONS);
    },

    doubts,

    foresee(task, certain?: RefineEvent[]) {
      if (!certain || !hasLibrary) return;
      const lessons = new Map(
        certain.flatMap((event) => (event.type === "mode.ended" ? [[event.mode, event.lesson]] : [])),
      );
      const unsure = modes.filter((mode) => !lessons.has(mode) && !doubts(task).has(mode));
      const reason = refineReason("lesson-may-change", { task: task.id });
      foreseen.set(task.id, lessons);
      doubted.set(task.domain, new Map([...doubts(task), ...unsure.map((mode) => [mode, reason] as const)]));
    },
  };
}
