import { inert } from "../terminal.ts";

/** Rows in aligned columns. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(inert));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const padded = (cell: string, column: number) => cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => row.map(padded).join("  ").trimEnd());
}

/** The first few of some indented lines, and a count of the rest. */
export function firstFew(lines: string[], limit: number): string[] {
  return lines.length <= limit ? lines : [...lines.slice(0, limit - 1), `  and ${lines.length - limit + 1} more`];
}

export const under = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** A text of several lines. Its tabs become spaces, which `inert` would otherwise spell out. */
export function indentedText(depth: number, text: string): string[] {
  return text.split(/\r?\n/).map((line) => (" ".repeat(depth) + line.replaceAll("\t", "  ")).trimEnd());
}
