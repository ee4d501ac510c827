import { diffArrays } from "diff";

export const MAX_LINE_EDITS = 2_000;

const withPlainBreaks = (saved: string) => saved.replace(/\r\n?/g, "\n");

export function plain(saved: string): string {
  return withPlainBreaks(saved.replace(/^\uFEFF+/, ""));
}

/** The empty text stays empty. */
export function withFinalBreak(text: string): string {
  return text.replace(/(?<=[^\n])$/, "\n");
}

/** Each line keeps its line break. */
export function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

/** `text` is plain. A line that stays keeps its bytes, and a new one ends as the file's first line does. */
export function savedLike(saved: string, text: string): string {
  const mark = /^\uFEFF*/.exec(saved)?.[0] ?? "";
  const lineBreak = /\r\n?|\n/.exec(saved)?.[0] ?? "\n";
  const old = linesOf(saved.slice(mark.length));
  const fresh = (lines: string[]) => lines.join("").replaceAll("\n", lineBreak);
  const parts = diffArrays(old.map(withPlainBreaks), linesOf(text), { maxEditLength: MAX_LINE_EDITS });
  if (!parts) return mark + fresh([text]);
  const pieces = parts.map(({ added, removed, value }) => {
    if (added) return fresh(value);
    const lines = old.splice(0, value.length);
    return removed ? "" : lines.join("");
  });
  // Where line breaks are mixed, a lone \r and the \n of a blank line after it would read as one.
  const parted = (piece: string, next = "") => (piece.endsWith("\r") && next.startsWith("\n") ? `${piece}\n` : piece);
  const filled = pieces.filter(Boolean);
  return mark + filled.map((piece, index) => parted(piece, filled[index + 1])).join("");
}
