import { type LessonFlags, lessonsOfTask } from "../chosen-lessons.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { lessonText } from "../views/library.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, flags, operands: [task = ""] }: Invocation<LessonFlags>) {
  const lessons = await withClient(global, (client) => lessonsOfTask(client, task, flags));
  show(global, lessons, lessons.flatMap((lesson) => ["", ...lessonText(lesson)]).slice(1));
}
