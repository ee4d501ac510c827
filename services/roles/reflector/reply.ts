import { holdsGraderMarker } from "../../harness/tripwire.ts";
import { cutTo, readTag } from "../tags.ts";

/** A longer cue or lesson is refused, since half an instruction can mislead. */
const MAX_CUE_CHARS = 1_000;
export const MAX_LESSON_CHARS = 4_000;
/** These only support the lesson, so a longer one is cut. */
const MAX_EVIDENCE_CHARS = 4_000;
export const MAX_EDITS_CHARS = 8_000;
const MAX_CONFIDENCE_CHARS = 200;

const NO_ENTRY = /(?<![a-z0-9])NO\\?_ENTRY(?![a-z0-9])/i;
const NO_ENTRY_LINE = /^[ \t*_`]*NO\\?_ENTRY[ \t*_`.]*$/im;

export type Reflection =
  | { kind: "entry"; edits: string; cue: string; lesson: string; evidence: string; confidence?: string }
  | { kind: "none" }
  | { kind: "refused"; problem: string };

/** A reflector's one lesson, its `NO_ENTRY`, or why what it wrote cannot enter the library. */
export function parseReflection(reply: string): Reflection {
  const valuesOf = (name: string) => readTag(reply, name).values;
  const required = { cue: valuesOf("cue"), lesson: valuesOf("lesson"), evidence: valuesOf("evidence") };
  const missing = Object.entries(required).flatMap(([name, values]) => (values.length > 0 ? [] : [`<${name}>`]));
  const prose = ["edits", "cue", "lesson", "evidence"].reduce((rest, name) => readTag(rest, name).outside, reply);
  const [cue = "", lesson = ""] = [required.cue[0], required.lesson[0]];

  if (NO_ENTRY_LINE.exec(lesson)?.[0] === lesson) return { kind: "none" };
  if (missing.length > 0) {
    return NO_ENTRY.test(prose) ? { kind: "none" } : refused(`the reply has no NO_ENTRY and no ${missing.join(", ")}`);
  }
  if (NO_ENTRY_LINE.test(prose)) return refused("the reply gives both a lesson and NO_ENTRY");
  if (required.cue.length > 1 || required.lesson.length > 1) return refused("the reply gives more than one lesson");
  if (cue.length > MAX_CUE_CHARS) return refused(`the cue is over ${MAX_CUE_CHARS} characters`);
  if (lesson.length > MAX_LESSON_CHARS) return refused(`the lesson is over ${MAX_LESSON_CHARS} characters`);

  const evidence = required.evidence.join("\n\n");
  const edits = valuesOf("edits").join("\n");
  const confidence = valuesOf("confidence").at(-1) ?? "";
  if ([cue, lesson, evidence, edits, confidence].some((field) => holdsGraderMarker(field, "harness"))) {
    return refused("the entry holds a grader marker");
  }
  return {
    kind: "entry",
    edits: cutTo(edits, MAX_EDITS_CHARS),
    cue,
    lesson,
    evidence: cutTo(evidence, MAX_EVIDENCE_CHARS),
    ...(confidence && { confidence: cutTo(confidence, MAX_CONFIDENCE_CHARS) }),
  };
}

function refused(problem: string): Reflection {
  return { kind: "refused", problem };
}
