import { diffArrays } from "diff";

const MAX_LINE_EDITS = 2_000;

export type Rewrite = (text: string) => string;
export const unchanged: Rewrite = (text) => text;

export function plain(saved: string): string {
  return saved.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
}

/** Each line keeps its line break. */
function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

/** A line that stays keeps its bytes, and a new one ends as the file's first line does. */
export function savedLike(saved: string, text: string, inward = unchanged, outward = unchanged): string {
  const mark = /^\uFEFF*/.exec(saved)?.[0] ?? "";
  const lineBreak = /\r\n?|\n/.exec(saved)?.[0] ?? "\n";
  const old = linesOf(saved.slice(mark.length));
  const fresh = (lines: string[]) => outward(lines.join("")).replaceAll("\n", lineBreak);
  const read = old.map((line) => inward(plain(line)));
  const parts = diffArrays(read, linesOf(text), { maxEditLength: MAX_LINE_EDITS });
  if (!parts) return mark + fresh([text]);
  const pieces = parts.map(({ added, removed, value }) => {
    if (added) return fresh(value);
    const lines = old.splice(0, value.length);
    return removed ? "" : lines.join("");
  });
  return mark + pieces.join("");
}
