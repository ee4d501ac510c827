import { MAX_CELLS, MAX_TEXT_CHARS } from "../limits.ts";
import { mark, paragraphs, tableRow } from "./markdown.ts";
import { shownNumber } from "./number-format.ts";
import { child, isOn, OfficePackage } from "./office-package.ts";
import { styled } from "./run-style.ts";
import { type Cell, columnName, cornersOf, nameOf, readSheets, type Sheet } from "./xlsx-cells.ts";
import { sheetNotes } from "./xlsx-notes.ts";

const COMPUTED_NOTE =
  "[This file stores no result for some formulas. Values marked `computed` were worked out by harness2, and may differ from Excel's.]";

export async function xlsxText(bytes: Buffer): Promise<string> {
  const xlsx = new OfficePackage(bytes);
  const root = child(xlsx.xml(xlsx.main), "workbook");
  if (!root) throw new Error("it is another kind of office file");
  const date1904 = isOn(child(root, "workbookPr")?.attribs.date1904);
  const sheets = readSheets(xlsx, root, date1904);
  const cells = sheets.flatMap((sheet) => [...sheet.cells.values()]);
  // XlsxWriter stores 0 for every result, and asks to be computed on opening.
  const zeroIsNoResult = isOn(child(root, "calcPr")?.attribs.fullCalcOnLoad);
  const unworked = cells.filter(
    ({ formula, value }) => formula && (value === undefined || (zeroIsNoResult && value === 0)),
  );
  if (unworked.length > 0)
    (await import("./xlsx-compute.ts")).compute({ xlsx, root, sheets, date1904 }, new Set(unworked));

  function readRange(range: string): string[] | undefined {
    const [, quoted, bare, area = ""] = /^(?:'(.+)'|([^'!]+))!([$A-Z\d:]+)$/.exec(range) ?? [];
    const sheet = sheets.find(({ name }) => name === (quoted?.replaceAll("''", "'") ?? bare));
    const [first, last] = cornersOf(area);
    if (!sheet || !first.row || !first.column) return undefined;
    const shown: string[] = [];
    for (const cell of sheet.cells.values()) {
      if (cell.row < first.row || cell.row > last.row || cell.column < first.column || cell.column > last.column)
        continue;
      const index = first.row === last.row ? cell.column - first.column : cell.row - first.row;
      shown[index] = `${shown[index] ?? ""} ${shownValue(cell, date1904)}`.trim();
    }
    return Array.from(shown, (text) => text ?? "");
  }

  return paragraphs([
    unworked.some(({ computed }) => computed === true) ? COMPUTED_NOTE : "",
    ...sheets.flatMap((sheet, index) => [
      `## Sheet ${index + 1}: ${sheet.name}${sheet.hidden ? " (hidden)" : ""}`,
      sheetText(sheet, date1904),
      sheet.cutAt ? `[Rows from ${sheet.cutAt} on are not shown: the workbook has more than ${MAX_CELLS} cells.]` : "",
      ...sheetNotes(xlsx, sheet, readRange),
    ]),
  ]);
}

function sheetText({ cells }: Sheet, date1904: boolean): string {
  const rows = new Map<number, string[]>();
  let [width, chars] = [0, 0];
  for (const cell of [...cells.values()].sort((one, other) => one.row - other.row)) {
    const text = cellText(cell, date1904);
    if (!text) continue;
    const row = rows.get(cell.row) ?? [`${cell.row}`];
    chars += text.length + Math.max(0, cell.column - row.length);
    row[cell.column] = text;
    rows.set(cell.row, row);
    width = Math.max(width, cell.column);
    if (chars > MAX_TEXT_CHARS) break;
  }
  if (rows.size === 0) return "[No cells.]";
  const head = ["Row", ...Array.from({ length: width }, (_, index) => columnName(index + 1))];
  return [head, head.map(() => "---"), ...rows.values()]
    .map((row) => tableRow(Array.from(row, (text) => text ?? "")))
    .join("\n");
}

function cellText(cell: Cell, date1904: boolean): string {
  const { formula, computed } = cell;
  const source = formula && (formula.filledFrom ? `filled from ${nameOf(formula.filledFrom)}` : `=${formula.text}`);
  return [shownValue(cell, date1904), computed === true && "[computed]", source && `{${source}}`]
    .filter(Boolean)
    .join(" ");
}

function shownValue({ value, rich, style, computed }: Cell, date1904: boolean): string {
  if (typeof computed === "object") return mark("no stored result, and not computed", computed.whyNot);
  if (value === undefined) return "";
  if (typeof value === "object") return value.error;
  if (typeof value === "string") return rich ?? styled(value, style ?? {});
  const text = typeof value === "number" ? shownNumber(value, style?.format, date1904) : `${value}`.toUpperCase();
  return styled(text, style ?? {});
}
