export interface InputFile {
  name: string;
  text: string;
}

/** One record of a CSV file, or of a log whose lines are `key=value` pairs. */
export interface Row {
  file: string;
  text: string;
  fields: Record<string, string>;
}

export function rowsOf({ name, text }: InputFile): Row[] {
  const lines = linesOf(text);
  if (!name.toLowerCase().endsWith(".csv")) {
    return lines.map((line) => ({ file: name, text: line, fields: pairsOf(line) }));
  }
  const columns = cellsOf(lines[0] ?? "");
  return lines.slice(1).map((line) => {
    const cells = cellsOf(line);
    const fields = Object.fromEntries(columns.map((column, index) => [column, cells[index] ?? ""]));
    return { file: name, text: line, fields };
  });
}

export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "");
}

export function csvLine(cells: string[]): string {
  return cells.map((cell) => (/[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(",");
}

function cellsOf(line: string): string[] {
  return [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)].map(([, cell = ""]) => unquoted(cell));
}

function pairsOf(line: string): Record<string, string> {
  const pairs = [...line.matchAll(/(\w+)=("[^"]*"|\S*)/g)];
  return Object.fromEntries(pairs.map(([, key, value = ""]) => [key, unquoted(value)]));
}

function unquoted(value: string): string {
  return value
    .replace(/^"(.*)"$/, "$1")
    .replaceAll('""', '"')
    .trim();
}
