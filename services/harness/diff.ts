import { structuredPatch } from "diff";
import type { Files } from "../base/blobs/folder.ts";
import { changedPaths, isText, savedText } from "./texts.ts";

/**
 * The work (lines times edits) allowed for all files together. It is no time limit, so that every machine gives the
 * same diff.
 */
const MAX_DIFF_STEPS = 20_000_000;
const CONTEXT_LINES = 3;

/** A unified diff whose headers name both sides. It is empty when the harnesses are equal. */
export function diffHarness(before: Files, after: Files, labels: { before: string; after: string }): string {
  const changed = changedPaths(before, after).sort();
  return changed
    .flatMap((path) => [
      `--- ${headerName(`${labels.before}/${path}`)}${before.has(path) ? "" : "\t(absent)"}`,
      `+++ ${headerName(`${labels.after}/${path}`)}${after.has(path) ? "" : "\t(absent)"}`,
      ...changesIn(before.get(path), after.get(path), MAX_DIFF_STEPS / changed.length),
    ])
    .map((line) => `${line}\n`)
    .join("");
}

/** Quoted as git would, if a reader would otherwise take part of the name for the header's end. */
function headerName(name: string): string {
  if (!/[\p{Cc}\u2028\u2029\\]|\s$/u.test(name)) return name;
  const octal = (char: string) => [...Buffer.from(char)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`);
  return `"${name.replace(/[\p{Cc}\u2028\u2029\\"]/gu, (char) => octal(char).join(""))}"`;
}

function changesIn(before: Uint8Array | undefined, after: Uint8Array | undefined, maxSteps: number): string[] {
  if ([before, after].some((bytes) => bytes && !isText(bytes))) {
    return [`Binary files differ: ${before?.length ?? 0} bytes before, ${after?.length ?? 0} after`];
  }
  return hunks(savedText(before), savedText(after), maxSteps);
}

/** A file with too many changes to align is shown as removed whole and added whole. */
function hunks(before: string, after: string, maxSteps: number): string[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const maxEditLength = Math.ceil(maxSteps / (oldLines.length + newLines.length + 1));
  const patch =
    before && after && structuredPatch("", "", before, after, "", "", { context: CONTEXT_LINES, maxEditLength });
  if (patch) {
    return patch.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ]);
  }
  if (!before && !after) return [];
  return [
    `@@ -${wholeRange(oldLines)} +${wholeRange(newLines)} @@`,
    ...marked("-", oldLines),
    ...marked("+", newLines),
  ];
}

/** Each line keeps its line break. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function wholeRange(lines: string[]): string {
  return lines.length === 0 ? "0,0" : `1,${lines.length}`;
}

function marked(sign: string, lines: string[]): string[] {
  return lines.map(
    (line) => sign + (line.endsWith("\n") ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`),
  );
}
