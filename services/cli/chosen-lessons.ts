import { tryParse } from "../base/failures.ts";
import { refusal } from "../base/refusal.ts";
import { taskNamed } from "../base/task-named.ts";
import type { Client, LibraryLesson } from "../client/index.ts";
import { parseRunOptions } from "../launch/settings/run-options.ts";

export interface LessonFlags {
  mode?: string;
}

export async function lessonsIn(client: Client, flags: LessonFlags): Promise<LibraryLesson[]> {
  const { mode: modes } = parseRunOptions(flags);
  return (await client.library()).filter(({ mode }) => modes?.includes(mode) ?? true);
}

export async function lessonsOfTask(client: Client, typed: string, flags: LessonFlags): Promise<LibraryLesson[]> {
  const lessons = await lessonsIn(client, flags);
  const ids = (await client.status()).tasks.map(({ id }) => id);
  const borrowed = await client.borrowedLessons();
  const isOwn = tryParse(() => taskNamed("library", typed, ids)).data !== undefined;
  const id = taskNamed("library", typed, isOwn ? ids : [...new Set([...ids, ...borrowed.map(({ task }) => task)])]);
  const found = lessons.filter(({ task }) => task === id);
  if (found.length > 0) return found;
  const lender = borrowed.find(({ task }) => task === id)?.run;
  if (lender)
    throw refusal(id, `its lesson belongs to run "${lender}", which shares this library; add --run ${lender}`);
  throw refusal(id, `has no ${flags.mode ? "such " : ""}lesson; "harness2 library list" shows those there are`);
}
