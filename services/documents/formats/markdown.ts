export function paragraphs(parts: string[]): string {
  return parts.filter((part) => part.trim() !== "").join("\n\n");
}

export function tableRow(cells: string[]): string {
  const inline = (cell: string) =>
    cell
      .trim()
      .replaceAll("|", "\\|")
      .split(/[\r\n]+/)
      .join("<br>");
  return `| ${cells.map(inline).join(" | ")} |`;
}

export function table([head, ...rows]: string[][]): string {
  return head ? [head, head.map(() => "---"), ...rows].map(tableRow).join("\n") : "";
}

/** Stands for something that is not running text: `[Chart: Sales]`, or `[Chart]`. */
export function mark(kind: string, detail = ""): string {
  return detail.trim() ? `[${kind}: ${detail.trim()}]` : `[${kind}]`;
}

/** Changes the words, and leaves the space around them where it is. */
export function withinSpace(text: string, change: (words: string) => string): string {
  return text.trim() ? text.replace(text.trim(), change) : text;
}

/** The cells of a line that `tableRow` wrote, or undefined for any other line. */
export function cellsOf(line: string): string[] | undefined {
  if (!line.startsWith("| ") || !line.endsWith(" |")) return undefined;
  return line
    .slice("| ".length, -" |".length)
    .split(" | ")
    .map((cell) => cell.replaceAll("\\|", "|").replaceAll("<br>", "\n"));
}
