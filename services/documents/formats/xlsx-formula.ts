// Turns a stored formula into one that stands alone: the engine knows no tables, few kinds of name, and no filling down.
import { getTokens, type MarkedToken, quoteName } from "@ironcalc/wasm";
import { all, child, type Element, type OfficePackage, textOf } from "./office-package.ts";
import { type Cell, columnName, cornersOf, type Place, type Sheet } from "./xlsx-cells.ts";

const MAX_NAME_DEPTH = 8;
/** Four times what Excel allows, since names are written out. */
const MAX_FORMULA_CHARS = 32_768;
/**
 * A table's name and the items in its brackets. A text, a sheet's name and any other word match whole and are passed
 * over, since a search that failed on a word would begin again at each of its letters.
 */
const TABLE_REFERENCE = /"[^"]*"|'[^']*'|([\p{L}_][\p{L}\d_.]*)(?:\[((?:'.|\[(?:'.|[^[\]'])*\]|[^[\]'])*)\])?/gu;

export interface Workbook {
  xlsx: OfficePackage;
  root: Element;
  sheets: Sheet[];
  date1904: boolean;
}

export interface Area {
  sheet: Sheet;
  first: Place;
  last: Place;
}

export interface WrittenOut {
  text: string;
  /** The cells that it reads. */
  areas: Area[];
  /** Without their prefixes, in capitals. */
  functions: string[];
  whyNot?: string | undefined;
}

type Corner = Place & { absolute_row: boolean; absolute_column: boolean };

export const identifierOf = (marked: MarkedToken | undefined) =>
  typeof marked?.token === "object" && "Ident" in marked.token ? marked.token.Ident : undefined;

export const functionName = (stored: string) => stored.replace(/^(_xl\w+\.)+/i, "").toUpperCase();

export function formulaWriter({ xlsx, root, sheets }: Workbook): (cell: Cell, sheet: Sheet) => WrittenOut {
  const sheetsByName = new Map(sheets.map((sheet) => [sheet.name.toLowerCase(), sheet]));
  const names = new Map(
    all(root, "definedName").map((name) => [
      `${name.attribs.localSheetId ?? ""} ${name.attribs.name?.toLowerCase()}`,
      textOf(name),
    ]),
  );
  const tables = new Map(
    sheets.flatMap((sheet) =>
      [...xlsx.related(sheet.path, "table").values()].flatMap((path) => {
        const table = child(xlsx.xml(path), "table");
        return table ? [[table.attribs.displayName?.toLowerCase(), { sheet, table }] as const] : [];
      }),
    ),
  );

  return (cell, home) => {
    const written: WrittenOut = { text: "", areas: [], functions: [] };
    const refuse = (cause: string) => {
      written.whyNot ??= cause;
      return "";
    };
    const tableAt = (name: string, items: string) => {
      const found = tables.get(name.toLowerCase());
      return found && tableRange(found.sheet, found.table, items, cell.row);
    };

    /** `from` is the cell for which the source's relative references are written. */
    function writeOut(source: string, from: Place, depth: number): string {
      const formula = source.replace(TABLE_REFERENCE, (whole, name, items) =>
        items === undefined ? whole : (tableAt(name, items) ?? refuse(`${whole} is not known`)),
      );
      const [characters, tokens] = [[...formula], getTokens(formula)];
      const moved = (corner: Corner) => ({
        ...corner,
        row: corner.row + (corner.absolute_row ? 0 : cell.row - from.row),
        column: corner.column + (corner.absolute_column ? 0 : cell.column - from.column),
      });
      let open = 0;
      const pieces = tokens.map((marked, index) => {
        const { token, start, end } = marked;
        const [next, name] = [tokens[index + 1], identifierOf(marked)];
        const piece = characters.slice(start, end).join("");
        if (written.whyNot) return "";
        if (token === "LeftParenthesis") open++;
        if (token === "RightParenthesis" && --open < 0) refuse("its brackets do not match");
        if (token === "LeftBracket" || /^\s*'\[/.test(piece)) return refuse("it reads another file");
        // The engine would stop at such a place, and give the value of what came before.
        if (isIllegal(token) || token === "Bang" || (endsOperand(marked) && startsOperand(next)))
          return refuse("its form is not supported");
        if (name && next?.token === "LeftParenthesis") written.functions.push(functionName(name));
        else if (name) return named(name, depth) ?? piece;
        if (typeof token !== "object" || !("Reference" in token || "Range" in token)) return piece;
        const {
          sheet: sheetName,
          left,
          right,
        } = "Range" in token ? token.Range : { ...token.Reference, left: token.Reference, right: token.Reference };
        const sheet = sheetName ? sheetsByName.get(sheetName.toLowerCase()) : home;
        if (!sheet) return refuse(`it reads the sheet ${sheetName}, which is not there`);
        const [one, other] = [moved(left), moved(right)];
        const corner = (pick: typeof Math.min) => ({
          row: pick(one.row, other.row),
          column: pick(one.column, other.column),
        });
        written.areas.push({ sheet, first: corner(Math.min), last: corner(Math.max) });
        return `${quoteName(sheet.name)}!${cornerName(one)}${"Range" in token ? `:${cornerName(other)}` : ""}`;
      });
      if (open !== 0) refuse("its brackets do not match");
      const text = pieces.join("");
      return text.length > MAX_FORMULA_CHARS ? refuse("it is too long") : text;
    }

    function named(name: string, depth: number): string | undefined {
      const key = name.toLowerCase();
      const meaning = names.get(`${sheets.indexOf(home)} ${key}`) ?? names.get(` ${key}`) ?? tableAt(name, "");
      // LET and LAMBDA have names of their own.
      const isLocal = written.functions.includes("LET") || written.functions.includes("LAMBDA");
      if (meaning === undefined) return isLocal ? undefined : refuse(`the name ${name} is not known`);
      if (depth >= MAX_NAME_DEPTH) return refuse(`the name ${name} is too deep`);
      const text = writeOut(meaning, { row: 1, column: 1 }, depth + 1);
      return getTokens(text).length > 1 ? `(${text})` : text;
    }

    written.text = keepDoubleMinus(writeOut(cell.formula?.text ?? "", cell.formula?.filledFrom ?? cell, 0));
    return written;
  };
}

/** The engine parses formulas that differ only by filling down once, so the dollar signs are kept. */
function cornerName({ row, column, absolute_row, absolute_column }: Corner): string {
  return `${absolute_column ? "$" : ""}${columnName(column)}${absolute_row ? "$" : ""}${row}`;
}

/** `--x` turns TRUE into 1, but the engine drops both signs. It becomes `(1*x)`. */
function keepDoubleMinus(formula: string): string {
  if (!/-\s*-/.test(formula)) return formula;
  const [characters, tokens] = [[...formula], getTokens(formula)];
  const pieces = tokens.map(({ start, end }) => characters.slice(start, end).join("").trim());
  /** For each bracket that was added and is still open, how many of the formula's own were open before it. */
  const added: number[] = [];
  let open = 0;
  const changed = tokens.map((marked, index) => {
    const piece = pieces[index] ?? "";
    if (piece === "-" && pieces[index + 1] === "-" && /^[(,*/^+&=<>]*$/.test(pieces[index - 1] ?? "")) {
      added.push(open);
      pieces[index + 1] = "";
      return "(1*";
    }
    if (piece === "(" || piece === "{") open++;
    if (piece === ")" || piece === "}") open--;
    const isEnd = (endsOperand(marked) || /^(}|TRUE|FALSE)$/i.test(piece)) && pieces[index + 1] !== "(";
    const closed = isEnd && added.includes(open) ? added.splice(added.indexOf(open)) : [];
    return piece + ")".repeat(closed.length);
  });
  return changed.join("");
}

const isIllegal = (token: MarkedToken["token"]) => typeof token === "object" && "Illegal" in token;

function startsOperand(marked: MarkedToken | undefined): boolean {
  const token = marked?.token;
  return typeof token === "object" && ["Ident", "String", "Number", "Reference", "Range"].some((kind) => kind in token);
}

export const endsOperand = (marked: MarkedToken) => marked.token === "RightParenthesis" || startsOperand(marked);

/** The cells that `Sales[Amount]` or `Sales[[#This Row],[Q1]:[Q4]]` stands for. */
function tableRange(sheet: Sheet, table: Element, items: string, row: number): string | undefined {
  const { ref = "", headerRowCount = "1", totalsRowCount = "0" } = table.attribs;
  const [first, last] = cornersOf(ref);
  const [top, bottom] = [first.row + Number(headerRowCount), last.row - Number(totalsRowCount)];
  const parts = new Map(
    Object.entries({
      "#all": [first.row, last.row],
      "#data": [top, bottom],
      "#headers": [first.row, top - 1],
      "#totals": [bottom + 1, last.row],
      "#this row": [row, row],
    }),
  );
  const spelled = items.replace(/^@\[?(.*?)\]?$/, "[#This Row],[$1]").toLowerCase();
  const words = (spelled.match(/(?<=\[)(?:'.|[^[\]'])*(?=\])/g) ?? [spelled]).filter(Boolean);
  const headings = all(table, "tableColumn").map(({ attribs }) => attribs.name?.toLowerCase());
  const rows = words.flatMap((word) => parts.get(word) ?? []);
  const columns = words.filter((word) => !parts.has(word)).map((word) => headings.indexOf(word.replace(/'(.)/g, "$1")));
  if (columns.includes(-1)) return undefined;
  const corner = (end: 0 | -1) => {
    const column = first.column + (columns.at(end) ?? (end === 0 ? 0 : last.column - first.column));
    return `$${columnName(column)}$${rows.at(end) ?? (end === 0 ? top : bottom)}`;
  };
  return `${quoteName(sheet.name)}!${[...new Set([corner(0), corner(-1)])].join(":")}`;
}
