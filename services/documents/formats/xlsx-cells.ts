// Read from the XML, since a judge needs formulas, comments and values as shown, and light readers give only stored values.
import { MAX_CELLS } from "../limits.ts";
import { builtInFormat, DAYS_FROM_1900_TO_1904 } from "./number-format.ts";
import {
  all,
  child,
  children,
  type Element,
  integerOf,
  isOn,
  type OfficePackage,
  parseXml,
  relationId,
  textOf,
} from "./office-package.ts";
import { joinStruck, type RunStyle, styled } from "./run-style.ts";

const ROW = /<(?:\w+:)?row(?=[\s>/])[^>]*?(?:\/>|>.*?<\/(?:\w+:)?row>)/gs;
const SHEET_DATA = /<(\w+:|)sheetData>.*<\/\1sheetData>/s;
const MS_PER_DAY = 86_400_000;
const DAY_ZERO = Date.UTC(1899, 11, 30);

export type Value = string | number | boolean | { error: string };

/** Rows and columns count from 1. */
export interface Place {
  row: number;
  column: number;
}

export interface Formula {
  text: string;
  /** Excel stores a formula that was filled down only in its first cell, for which `text` is written. */
  filledFrom?: Place;
  /** The cells that an array formula fills. */
  range?: string | undefined;
}

export interface Cell extends Place {
  value?: Value | undefined;
  /** A text with the marks of its runs' styles. */
  rich?: string | undefined;
  style?: CellStyle | undefined;
  formula?: Formula | undefined;
  /** For a formula with no stored result: whether `value` was computed here, or why not. */
  computed?: true | { whyNot: string };
}

export interface CellStyle extends RunStyle {
  format: string;
  fill: string | undefined;
}

export interface Sheet {
  name: string;
  path: string;
  hidden: boolean;
  /** By `keyOf`. */
  cells: Map<number, Cell>;
  hiddenRows: number[];
  /** The row at which reading stopped, if it did. */
  cutAt?: number;
  /** The sheet's XML without its cells. */
  frame: Element | undefined;
}

export const COLUMNS_IN_SHEET = 2 ** 14;
export const keyOf = ({ row, column }: Place) => row * COLUMNS_IN_SHEET + column - 1;

export function columnName(column: number): string {
  return column < 1 ? "" : columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26));
}

export const nameOf = ({ row, column }: Place) => `${columnName(column)}${row}`;

export function placeOf(name = ""): Place {
  const [, letters = "", row] = /^([A-Z]{0,3})(\d*)/.exec(name) ?? [];
  return { row: Number(row), column: [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) };
}

export function cornersOf(range: string): [Place, Place] {
  const [first, last = first] = range.replaceAll("$", "").split(":");
  return [placeOf(first), placeOf(last)];
}

export function readSheets(xlsx: OfficePackage, root: Element, date1904: boolean): Sheet[] {
  const dayZero = DAY_ZERO + (date1904 ? DAYS_FROM_1900_TO_1904 * MS_PER_DAY : 0);
  const strings = all(xlsx.relatedXml(xlsx.main, "sharedStrings"), "si").map(stringOf);
  const styles = cellStyles(child(xlsx.relatedXml(xlsx.main, "styles"), "styleSheet"));
  const paths = xlsx.related(xlsx.main);
  let cellsLeft = MAX_CELLS;
  const read = new Set<string>();
  return children(child(root, "sheets")).flatMap((entry) => {
    const path = paths.get(relationId(entry)) ?? "";
    // A sheet is read once, or a small file could ask for any amount of work.
    if (path && read.has(path)) return [];
    read.add(path);
    const xml = xlsx.source(path);
    const { name = "", state = "" } = entry.attribs;
    const [frame] = children(parseXml(xml.replace(SHEET_DATA, "")));
    const sheet: Sheet = { name, path, hidden: /hidden/i.test(state), cells: new Map(), hiddenRows: [], frame };
    const shared = new Map<string | undefined, Formula>();
    let row = 0;
    // Row by row, since the tree of a whole sheet takes many times the memory of its XML.
    for (const [source] of xml.matchAll(ROW)) {
      const element = child(parseXml(source), "row");
      row = integerOf(element?.attribs.r, 1) ?? row + 1;
      if (sheet.cells.size >= cellsLeft) {
        sheet.cutAt = row;
        break;
      }
      if (isOn(element?.attribs.hidden)) sheet.hiddenRows.push(row);
      let column = 0;
      for (const stored of children(element, "c")) {
        column = placeOf(stored.attribs.r).column || column + 1;
        const style = styles[Number(stored.attribs.s ?? 0)];
        const formula = formulaOf(child(stored, "f"), { row, column }, shared);
        const { value, rich } = contentOf(stored, strings, dayZero) ?? {};
        const cell = { row, column, style, formula, value, rich };
        if (value !== undefined || formula || (style && (style.fill || style.format !== "General"))) {
          sheet.cells.set(keyOf(cell), cell);
        }
      }
    }
    cellsLeft -= sheet.cells.size;
    return sheet;
  });
}

function formulaOf(stored: Element | undefined, place: Place, shared: Map<string | undefined, Formula>) {
  if (!stored) return undefined;
  const { t: type, si: id, ref } = stored.attribs;
  const text = type === "dataTable" ? "TABLE()" : textOf(stored);
  if (!text) return shared.get(id);
  if (type === "shared") shared.set(id, { text, filledFrom: place });
  return { text, range: type === "array" ? ref : undefined };
}

type Content = Pick<Cell, "value" | "rich">;

function contentOf(cell: Element, strings: Content[], dayZero: number): Content | undefined {
  const { t: type = "n", vm: metadata } = cell.attribs;
  if (type === "inlineStr") return stringOf(child(cell, "is"));
  const stored = textOf(child(cell, "v"));
  if (type === "str" && child(cell, "v")) return { value: unescaped(stored) };
  if (stored === "") return undefined;
  if (type === "s") return strings[Number(stored)];
  if (type === "b") return { value: isOn(stored) };
  // Excel stores a picture in a cell, or a linked type of data, behind this error.
  if (type === "e" && metadata && stored === "#VALUE!") return { value: "[Image or linked data]" };
  if (type === "e") return { value: { error: stored } };
  const number =
    type === "d" ? (Date.parse(stored.replace(/(T[\d:.]+)$/, "$1Z")) - dayZero) / MS_PER_DAY : Number(stored);
  return { value: Number.isFinite(number) ? number : stored };
}

function unescaped(text: string): string {
  return text.replace(/_x([0-9A-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

export function stringOf(element: Element | undefined): { value: string; rich: string | undefined } {
  const runs = [element, ...children(element, "r")];
  const texts = runs.map((run) => unescaped(textOf(child(run, "t"))));
  const rich =
    runs.length > 1 ? texts.map((text, index) => styled(text, fontStyle(child(runs[index], "rPr")))) : undefined;
  return { value: texts.join(""), rich: rich && joinStruck(rich.join("")) };
}

function fontStyle(font: Element | undefined): RunStyle {
  const strike = child(font, "strike");
  return {
    script: child(font, "vertAlign")?.attribs.val,
    struck: strike && isOn(strike.attribs.val ?? "1"),
    font: (child(font, "name") ?? child(font, "rFont"))?.attribs.val,
  };
}

function cellStyles(styles: Element | undefined): CellStyle[] {
  const codes = new Map(
    children(child(styles, "numFmts")).map(({ attribs }) => [attribs.numFmtId, attribs.formatCode]),
  );
  const fonts = children(child(styles, "fonts")).map(fontStyle);
  const fills = children(child(styles, "fills")).map((fill) => {
    const pattern = child(fill, "patternFill");
    if (pattern?.attribs.patternType !== "solid") return undefined;
    const { rgb, theme, indexed } = child(pattern, "fgColor")?.attribs ?? {};
    if (!rgb && !theme && !indexed) return undefined;
    const colour = rgb ? `#${rgb.slice(-6)}` : theme ? `theme colour ${theme}` : `palette colour ${indexed}`;
    return colour === "#FFFFFF" ? undefined : colour;
  });
  return children(child(styles, "cellXfs")).map(({ attribs: { numFmtId = "0", fontId = "0", fillId = "0" } }) => ({
    ...fonts[Number(fontId)],
    format: codes.get(numFmtId) ?? builtInFormat(Number(numFmtId)),
    fill: fills[Number(fillId)],
  }));
}
