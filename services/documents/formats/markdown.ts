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
