import { oneLine } from "../../base/wording.ts";
import type { LibraryLesson } from "../../client/index.ts";
import { indentedText, table } from "./table.ts";

const MAX_CUE_CHARS = 100;

export function lessonTable(lessons: LibraryLesson[]): string[] {
  if (lessons.length === 0) return ["There are no lessons."];
  const isDisputed = (task: string, mode: string) =>
    lessons.some((other) => other.corrects === task && other.mode === mode && !other.retired);
  const rows = lessons.map(({ task, mode, retired, cue }) => [
    task,
    mode,
    retired ? "retired" : isDisputed(task, mode) ? "disputed" : "active",
    oneLine(cue, MAX_CUE_CHARS),
  ]);
  return table([["TASK", "MODE", "STATE", "CUE"], ...rows]);
}

export function lessonText(lesson: LibraryLesson): string[] {
  const sections = {
    Cue: lesson.cue,
    Lesson: lesson.lesson,
    "Corrects the lesson from": lesson.corrects,
    Evidence: lesson.evidence,
    Confidence: lesson.confidence,
    Edits: lesson.edits,
    [`Why ${lesson.label} was adopted`]: lesson.why,
  };
  return [
    `${lesson.task}, ${lesson.mode} mode${lesson.retired ? " (retired)" : ""}`,
    ...Object.entries(sections).flatMap(([title, text]) => (text ? [`  ${title}`, ...indentedText(4, text)] : [])),
  ];
}
