import type { Client } from "../client/index.ts";
import { refusal, unknown } from "../settings/refusal.ts";
import { parseRunOptions } from "../settings/run-options.ts";
import type { Lesson } from "./views/library.ts";

export interface LessonFlags {
  mode?: string;
}

export async function lessonsIn(client: Client, flags: LessonFlags): Promise<Lesson[]> {
  const { mode: modes } = parseRunOptions(flags);
  return (await client.library()).filter(({ mode }) => modes?.includes(mode) ?? true);
}

/** As with --only-tasks, the last part of an id is enough when only one task has it. */
export async function lessonsOfTask(client: Client, typed: string, flags: LessonFlags): Promise<Lesson[]> {
  const name = typed.trim().normalize().replace(/\/+$/, "");
  const lessons = await lessonsIn(client, flags);
  const ids = (await client.status()).tasks.map(({ id }) => id);
  const [id, other] = ids.includes(name) ? [name] : ids.filter((id) => id.endsWith(`/${name}`));
  if (id === undefined) throw refusal("library", unknown("task", name, ids));
  if (other) throw refusal(name, `could be ${id} or ${other}; give the whole id`);
  const found = lessons.filter(({ task }) => task === id);
  if (found.length > 0) return found;
  throw refusal(id, `has no ${flags.mode ? "such " : ""}lesson; "harness2 library list" shows those there are`);
}
