import { MAX_PROBLEMS } from "../../events/outcome.ts";
import { startOf } from "../base/wording.ts";
import { withoutGraderMarkers } from "./tripwire.ts";

export const MAX_PROBLEM_CHARS = 500;
const MAX_QUOTED_CHARS = 160;

/** A name or a parser's message, short enough to leave room for the fix that follows it. */
export function briefly(text: string): string {
  return cut(text, MAX_QUOTED_CHARS);
}

/** Problems enter prompts, evidence and terminals, so each is one short line with no marker or control character. */
export function boundProblems(problems: string[]): string[] {
  const lines = [...new Set(problems)];
  const shown = lines.length > MAX_PROBLEMS ? lines.slice(0, MAX_PROBLEMS - 1) : lines;
  const rest = shown.length < lines.length ? [`${lines.length - shown.length} more problems are not listed`] : [];
  return [...shown, ...rest].map((line) => cut(line, MAX_PROBLEM_CHARS));
}

function cut(text: string, maxChars: number): string {
  const line = withoutGraderMarkers(text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "?"));
  return line.length <= maxChars ? line : `${startOf(line, maxChars - 1)}…`;
}
