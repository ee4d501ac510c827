import { type LessonFlags, lessonsOfTask } from "../chosen-lessons.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export function main({ global, flags, operands: [task = ""] }: Invocation<LessonFlags>) {
  return withClient(global, async (client) => {
    const lessons = await lessonsOfTask(client, task, flags);
    for (const lesson of lessons) if (!lesson.retired) await client.retire(lesson.task, lesson.mode);
    show(
      global,
      lessons.map((lesson) => ({ ...lesson, retired: true })),
      [
        ...lessons.map((lesson) => `The ${lesson.mode} lesson of ${lesson.task} is retired.`),
        'At the next launch, tasks that read a retired lesson are redone; "harness2 plan" shows which.',
      ],
    );
  });
}
