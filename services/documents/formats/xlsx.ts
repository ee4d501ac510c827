// Read from the XML, since a judge needs formulas, comments and values as shown, and light readers give only stored values.
import SSF from "ssf";
import { tryParse } from "../../base/failures.ts";
import { MAX_TEXT_CHARS } from "../limits.ts";
import { paragraphs, tableRow } from "./markdown.ts";
import { all, child, children, type Element, OfficePackage, parseXml, relationId, textOf } from "./office-package.ts";

/** Excel shows this format in the reader's own order of day and month. */
const LOCAL_DATE_FORMAT = 14;
const ROW = /<(?:\w+:)?row(?=[\s>/])[^>]*?(?:\/>|>.*?<\/(?:\w+:)?row>)/gs;

interface Workbook {
  strings: string[];
  /** By style: a format's code, or the number of a built-in one. */
  formats: (string | number)[];
  date1904: boolean;
}

export function xlsxText(bytes: Buffer): string {
  const xlsx = new OfficePackage(bytes);
  const root = child(xlsx.xml(xlsx.main), "workbook");
  if (!root) throw new Error("it is another kind of office file");
  const styles = child(xlsx.relatedXml(xlsx.main, "styles"), "styleSheet");
  const codes = new Map(
    children(child(styles, "numFmts")).map(({ attribs }) => [Number(attribs.numFmtId), attribs.formatCode]),
  );
  if (!codes.has(LOCAL_DATE_FORMAT)) codes.set(LOCAL_DATE_FORMAT, "yyyy-mm-dd");
  const workbook: Workbook = {
    strings: all(xlsx.relatedXml(xlsx.main, "sharedStrings"), "si").map(richText),
    formats: children(child(styles, "cellXfs"))
      .map(({ attribs }) => Number(attribs.numFmtId ?? 0))
      .map((id) => codes.get(id) ?? id),
    date1904: /^(1|true)$/.test(child(root, "workbookPr")?.attribs.date1904 ?? ""),
  };
  const paths = xlsx.related(xlsx.main);
  return paragraphs(
    children(child(root, "sheets")).flatMap((sheet, index) => {
      const path = paths.get(relationId(sheet)) ?? "";
      const hidden = /hidden/i.test(sheet.attribs.state ?? "") ? " (hidden)" : "";
      const comments = all(xlsx.relatedXml(path, "comments"), "comment").map(
        (comment) => `Comment on ${comment.attribs.ref}: ${richText(child(comment, "text"))}`,
      );
      return [
        `## Sheet ${index + 1}: ${sheet.attribs.name}${hidden}`,
        sheetText(xlsx.source(path), workbook),
        ...comments,
      ];
    }),
  );
}

/** Row by row, since the tree of a whole sheet takes many times the memory of its XML. */
function sheetText(xml: string, workbook: Workbook): string {
  const lines: string[] = [];
  const sharedFormulas = new Map<string | undefined, string>();
  let [number, width, chars] = [0, 0, 0];
  for (const [source] of xml.matchAll(ROW)) {
    const row = child(parseXml(source), "row");
    number = Number(row?.attribs.r ?? number + 1);
    const cells: string[] = [];
    let column = -1;
    for (const cell of children(row, "c")) {
      const letters = /^[A-Z]{1,3}/.exec(cell.attribs.r ?? "")?.[0];
      column = letters ? [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1 : column + 1;
      const value = shownValue(cell, workbook);
      const formula = formulaOf(cell, sharedFormulas);
      const isUnworked = !textOf(child(cell, "v")) && cell.attribs.t !== "str" && !value;
      const text = formula ? `${isUnworked ? "[no stored result]" : value} {${formula}}` : value;
      if (text) cells[column] = text;
    }
    if (cells.length === 0) continue;
    width = Math.max(width, cells.length);
    const line = tableRow([`${number}`, ...Array.from(cells, (cell) => cell ?? "")]);
    lines.push(line);
    chars += line.length;
    if (chars > MAX_TEXT_CHARS) break;
  }
  if (lines.length === 0) return "[No cells.]";
  const head = ["Row", ...Array.from({ length: width }, (_, column) => columnName(column))];
  return [tableRow(head), tableRow(head.map(() => "---")), ...lines].join("\n");
}

function columnName(column: number): string {
  return column < 0 ? "" : columnName(Math.floor(column / 26) - 1) + String.fromCharCode(65 + (column % 26));
}

/** Excel stores a formula that was filled down only in its first cell. */
function formulaOf(cell: Element, shared: Map<string | undefined, string>): string | undefined {
  const formula = child(cell, "f");
  if (!formula) return undefined;
  if (!textOf(formula)) return shared.get(formula.attribs.si);
  if (formula.attribs.t === "shared") shared.set(formula.attribs.si, `filled from ${cell.attribs.r}`);
  return `=${textOf(formula)}`;
}

function shownValue(cell: Element, { strings, formats, date1904 }: Workbook): string {
  const { t: type = "n", s: style = "0" } = cell.attribs;
  if (type === "inlineStr") return richText(child(cell, "is"));
  const stored = textOf(child(cell, "v"));
  if (stored === "") return "";
  if (type === "s") return strings[Number(stored)] ?? "";
  if (type === "b") return stored === "1" ? "TRUE" : "FALSE";
  if (type !== "n") return stored;
  // The general format would round a long account number.
  const format = formats[Number(style)] ?? 0;
  if (format === 0 || format === "General") return String(Number(Number(stored).toPrecision(15)));
  return tryParse(() => SSF.format(format, Number(stored), { date1904 })).data?.trim() || stored;
}

function richText(element: Element | undefined): string {
  const text = [element, ...children(element, "r")].map((run) => textOf(child(run, "t"))).join("");
  return text.replace(/_x([0-9A-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}
