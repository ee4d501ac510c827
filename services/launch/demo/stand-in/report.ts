import type { Practice } from "./practices.ts";
import type { Request } from "./request.ts";
import { csvLine, type InputFile, type Row, rowsOf } from "./rows.ts";

/** The deliverable, as someone would compute it who read these files and followed only these practices. */
export function reportOf(request: Request, files: InputFile[], practices: Practice[]): string {
  const { where, groupBy } = request;
  const rows = practices
    .reduce((current, practice) => practice.apply(current), files.flatMap(rowsOf))
    .filter(({ fields }) => !where || fields[where.column] === where.value);
  const groups = [...new Set(rows.flatMap(({ fields }) => fields[groupBy] ?? []))].sort();
  const lines = groups.map((group) => {
    const members = rows.filter(({ fields }) => fields[groupBy] === group);
    return [group, figureOf(request, members)];
  });
  return [request.header, ...lines].map((cells) => `${csvLine(cells)}\n`).join("");
}

function figureOf({ measure, column = "" }: Request, rows: Row[]): string {
  if (measure === "Count") return String(rows.length);
  // Dropping all but the digits is the hasty reading: it loses brackets and units alike.
  const total = rows.reduce((sum, { fields }) => sum + Number((fields[column] ?? "").replace(/[^\d.-]/g, "")), 0);
  return measure === "Average" ? (total / rows.length).toFixed(0) : total.toFixed(2);
}
