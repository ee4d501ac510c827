// What of an adopted harness is meant to outlast its run.
import type { Files } from "../../base/blobs/folder.ts";
import { isTriggerLine, TRIGGERS_PATH } from "../always-on.ts";
import { linesOf } from "../saved-text.ts";
import { isText, sameBytes, savedText } from "../texts.ts";
import { agentLayout, type LayoutName } from "./layouts.ts";

const LABEL =
  /^(?<indent>[ \t]*)(?<heading>#+ *)?(?<bullet>(?:[-*+]|\d+\.) +)?[*_(["“]*(?:for )?this task only\b(?<rest>[*_"”)\]]*(?:\s*$|\s*[:,.(–—-].*)|(?<=#.*).*)/i;
const AS_AN_ASIDE = /[([](?:for )?this task only[)\]]|[.;] +[*_]*this task only[*_]*:/i;
const HEADING = /^#+(?= )/;
const LIST_ITEM = /^\s*(?:[-*+]|\d+\.) /;

const isBlank = (line = "") => line.trim() === "";

/** The index of the first line after the note that begins at `start`, or `start` if none begins there. */
function endOfNote(lines: string[], start: number): number {
  const { indent = "", heading, bullet, rest } = LABEL.exec(lines[start] ?? "")?.groups ?? {};
  if (rest === undefined) return AS_AN_ASIDE.test(lines[start] ?? "") ? start + 1 : start;
  const isBareLabel = /^[\W_]*$|:[*_\s]*$/.test(rest);
  const ends = (line: string, at: number) => {
    const level = HEADING.exec(line)?.[0].length;
    if (heading) return level !== undefined && level <= heading.trim().length;
    if (level) return true;
    if (isBlank(line)) return !(isBareLabel && at === start + 1);
    const isBelow = line.search(/\S/) > indent.length;
    return !isBelow && (bullet !== undefined || (!isBareLabel && LIST_ITEM.test(line)));
  };
  const end = lines.findIndex((line, at) => at > start && ends(line, at));
  return end < 0 ? lines.length : end;
}

/** Lines that the user's own text has stay, wherever they stand. */
function withoutTaskNotes(text: string, own: string): string {
  const [lines, ownLines] = [linesOf(text), new Set(linesOf(own).map((line) => line.trim()))];
  const isOwn = (line: string) => !isBlank(line) && ownLines.has(line.trim());
  const kept: string[] = [];
  let at = 0;
  while (at < lines.length) {
    const note = lines.slice(at, endOfNote(lines, at));
    const firstOwn = note.findIndex(isOwn);
    if (note.length === 0) kept.push(lines[at] ?? "");
    else if (firstOwn >= 0) kept.push(...note.slice(firstOwn).filter((line) => isBlank(line) || isOwn(line)));
    // The blank line that set the note off goes with it.
    else if (isBlank(lines[at + note.length]) && isBlank(kept.at(-1)) && kept.pop() === undefined) at += 1;
    at += Math.max(1, note.length);
  }
  return kept.join("");
}

/** The first line that `text` adds to `own` as holding for one task only. */
export function firstTaskNote(text: string, own: string): string | undefined {
  const kept = linesOf(withoutTaskNotes(text, own)).filter((line) => !isBlank(line));
  return linesOf(text)
    .filter((line) => !isBlank(line))
    .find((line, at) => line !== kept[at]);
}

/** The harness less its "This task only" notes and its trigger lines, but for those that `own` has. */
export function lasting(harness: Files, own: Files, ownTriggers: string): Files {
  const files = new Map(harness);
  for (const [path, bytes] of harness) {
    if (!path.endsWith(".md") || !isText(bytes)) continue;
    const isGenerated = (line: string) =>
      path === TRIGGERS_PATH && isTriggerLine(line) && !ownTriggers.includes(line.trim());
    const noted = sameBytes(bytes, own.get(path))
      ? savedText(bytes)
      : withoutTaskNotes(savedText(bytes), savedText(own.get(path)));
    const text = linesOf(noted)
      .filter((line) => !isGenerated(line))
      .join("");
    if (text === savedText(bytes)) continue;
    if (isBlank(text)) files.delete(path);
    else files.set(path, Buffer.from(text));
  }
  return files;
}

/**
 * The trigger lines that must be written too, since a verdict holds for the harness as it was tested. A portable folder
 * needs none: it gains them when it is read, which a project does not.
 */
export function testedTriggers(harness: Files, layout: LayoutName): string {
  return agentLayout(layout) ? savedText(harness.get(TRIGGERS_PATH)) : "";
}
