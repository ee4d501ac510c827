import pLimit from "p-limit";
import type { Digest } from "../../events/digest.ts";
import type { EntryRetired } from "../../events/refine/events.ts";
import { LibraryEntry, type SharedLessons } from "../../events/refine/library.ts";
import type { Mode } from "../../events/refine/terms.ts";
import { getValue } from "../base/blobs/blobs.ts";
import { refusal } from "../base/refusal.ts";
import { writeLibraries } from "../outputs/results/results-folder.ts";
import { type Lesson, lessonsOf } from "../projections/refine/library.ts";
import { refined } from "../projections/refine/record.ts";
import type { StoredRun } from "../store/journal/stored-run.ts";
import { Log } from "../store/log.ts";
import { announceRun } from "../store/run-notices.ts";
import { keepForeignAside } from "./keeping.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

const ENTRIES_AT_ONCE = 16;

export type LibraryLesson = LibraryEntry & { entry: Digest; retired: boolean };

function withEntries({ blobs }: StoredRun, lessons: Lesson[]): Promise<LibraryLesson[]> {
  return pLimit(ENTRIES_AT_ONCE).map(lessons, async ({ entry, retired }) => {
    return { ...(await getValue(blobs, LibraryEntry, entry)), entry, retired };
  });
}

export async function library(session: Session): Promise<LibraryLesson[]> {
  const run = refined(await openRun(session));
  return withEntries(run, lessonsOf(run.record, run.scope.tasks));
}

/** The lessons that other runs lent to the latest launch. Only the lender can retire one. */
export async function borrowed(session: Session): Promise<SharedLessons> {
  return refined(await openRun(session)).scope.shared;
}

export async function retire(session: Session, task: string, mode?: Mode, name?: string): Promise<LibraryLesson[]> {
  const run = refined(await openRun(session, name));
  const { journal, record, scope } = run;
  const named = () =>
    lessonsOf(record, scope.tasks).filter((lesson) => lesson.task === task && lesson.mode === (mode ?? lesson.mode));
  if (named().length === 0) throw refusal(task, 'has left no such lesson; "harness2 library list" shows them all');
  await journal.appendForMethod<EntryRetired>(() =>
    named().flatMap(({ mode, entry, retired }) => (retired ? [] : [{ type: "entry.retired", task, mode, entry }])),
  );
  announceRun(run.store, record.name);
  const place = session.resultsPlace(session.resultsOf(record.name));
  await keepForeignAside(run, new Log(run.store, record.name), place, "library");
  await writeLibraries(run, place);
  return withEntries(run, named());
}
