import { type LessonFlags, lessonsIn } from "../chosen-lessons.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { lessonTable } from "../views/library.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, flags }: Invocation<LessonFlags>) {
  const lessons = await withClient(global, (client) => lessonsIn(client, flags));
  show(global, lessons, lessonTable(lessons));
}
