// CSV and TSV, as spreadsheets save them.
import { CsvError, parse } from "csv-parse/sync";
import { refusal } from "../../base/refusal.ts";
import { type ColumnReader, isBlank } from "./columns.ts";
import type { Row } from "./row.ts";

export const MAX_LINES_ABOVE_HEADER = 50;
const DELIMITERS = [",", ";", "\t", "|"];
/** No text holds it, so a line is one cell. */
const NO_DELIMITER = "\0";
const EXCEL_DELIMITER = /^"?sep=(.)"?[,;\t]*$/i;
const LENIENT = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: "\n" };
const OPEN_QUOTE = 'has a quote that is not closed; put the cell in quotes, and write each quote inside it twice ("")';

interface Header {
  /** From 1. */
  line: number;
  delimiter: string;
  names: string[];
}

function namesIn(line: string, delimiter: string): string[] {
  return parse(line, { ...LENIENT, delimiter, skip_records_with_error: true })[0] ?? [];
}

/** The first line that names the request. Where it names nothing else, it may be a title above the real header. */
function findHeader(text: string, file: string, columns: ColumnReader): Header {
  const lines = text.split("\n", MAX_LINES_ABOVE_HEADER + 1);
  const declared = EXCEL_DELIMITER.exec(lines[0] ?? "")?.[1];
  const headers = lines
    .flatMap((line, index) =>
      (declared ? [declared] : DELIMITERS)
        .map((delimiter) => ({ line: index + 1, delimiter, names: namesIn(line, delimiter) }))
        .sort((a, b) => b.names.length - a.names.length),
    )
    .filter(({ names }) => names.some((name) => columns.fieldOf(name) === "request"));
  const [first] = headers;
  if (!first) throw refusal(file, `has no header that names the request; ${columns.requestAdvice}`);
  if (first.names.filter((name) => !isBlank(name)).length > 1) return first;
  const fuller = headers.find(({ names }) => names.filter((name) => columns.fieldOf(name)).length > 1);
  return fuller ?? (first.names.length > 1 ? first : { ...first, delimiter: NO_DELIMITER });
}

export function tableRows(text: string, file: string, columns: ColumnReader): Row[] {
  const header = findHeader(text, file, columns);
  const { delimiter, names } = header;
  const lines = text.split("\n");
  const rows: Row[] = [];
  let line = header.line + 1;

  function take(record: string[]): null {
    const place = `${file}:${line}`;
    const height = record.join("").split("\n").length;
    const written = lines.slice(line - 1, line - 1 + height).join("\n");
    line += height;
    // A stray quote at the start of a cell takes in the rows below it, up to the next quote.
    const isQuoted = (cell: string) => written.includes(`"${cell.replaceAll('"', '""')}"`);
    if (record.some((cell) => cell.includes("\n") && !isQuoted(cell))) throw refusal(place, OPEN_QUOTE);
    if (!record.slice(names.length).every(isBlank)) {
      const fix = `put quotes around a cell that holds ${JSON.stringify(delimiter)}`;
      throw refusal(place, `has ${record.length} cells and the header has ${names.length}; ${fix}`);
    }
    // Tables that were joined repeat their header.
    if (names.every((name, index) => name === record[index])) return null;
    rows.push({ place, cells: names.map((name, index) => [name || `column ${index + 1}`, record[index] ?? ""]) });
    return null;
  }

  try {
    parse(lines.slice(header.line).join("\n"), { ...LENIENT, delimiter, on_record: take });
  } catch (error) {
    throw error instanceof CsvError ? refusal(`${file}:${line}`, OPEN_QUOTE) : error;
  }
  return rows;
}

/** Any table's cells, whatever its header. Without a delimiter, the one that splits the first line most is taken. */
export function gridOf(text: string, known?: string): string[][] {
  const lines = text.split(/\r\n?|\n/);
  const declared = EXCEL_DELIMITER.exec(lines[0] ?? "")?.[1];
  const width = (delimiter: string) => namesIn(lines[0] ?? "", delimiter).length;
  const delimiter = declared ?? known ?? DELIMITERS.toSorted((a, b) => width(b) - width(a))[0];
  return parse(lines.slice(declared ? 1 : 0).join("\n"), { ...LENIENT, delimiter, skip_empty_lines: true });
}
