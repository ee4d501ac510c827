// What a stored file is to a reader: a picture, a page, a patch, tables among text, or just text.
import { extname } from "node:path";
import type { Digest } from "../../events/digest.ts";
import { type BlobReader, getRange } from "../base/blobs/blobs.ts";
import { tryParse } from "../base/failures.ts";
import { cutShort } from "../base/wording.ts";
import { formatOf, HEAD_BYTES, imageTypeOf } from "../documents/format.ts";
import { cellsOf } from "../documents/formats/markdown.ts";
import { gridOf } from "../tasks/list/table-rows.ts";
import { type Changes, changesIn } from "./change-views.ts";
import { wholeText } from "./file-views.ts";
import { type Page, pageOf } from "./paging.ts";

const LINES_PER_PAGE = 100;
const MAX_COLUMNS = 50;
const MAX_CELL_CHARS = 500;
const MAX_PARAGRAPH_CHARS = 10_000;
const WITH_TABLES = ["docx", "xlsx", "pptx", "sqlite"];

export type Block =
  { kind: "heading" | "paragraph"; text: string } | { kind: "table"; head: string[]; rows: string[][] };

export type Content =
  | { kind: "image" | "svg" | "html" }
  | { kind: "text"; note?: string }
  | ({ kind: "patch" } & Changes)
  | ({ kind: "document"; isConverted: boolean; isCut: boolean } & Page<Block>);

const extensionOf = (name: string) => extname(name).slice(1).toLowerCase();

export function markupOf(name: string): "html" | "svg" | undefined {
  if (formatOf(name, Buffer.alloc(0)) === "html") return "html";
  return extensionOf(name) === "svg" ? "svg" : undefined;
}

/** A block for each row, so that a page may begin within a table and still have its head. */
function rowsOf([head = [], ...rows]: string[][]): Block[] {
  return rows.length === 0
    ? [{ kind: "table", head, rows }]
    : rows.map((row) => ({ kind: "table", head, rows: [row] }));
}

function linesOf(converted: string): Block[] {
  return converted
    .trim()
    .split(/\n{2,}/)
    .flatMap((part): Block[] => {
      const lines = part.split("\n");
      const [head, rule, ...rows] = lines.map(cellsOf);
      if (head && rule?.every((cell) => cell === "---") && rows.every((row) => row !== undefined))
        return rowsOf([head, ...rows]);
      return lines.filter(Boolean).map((line) => {
        const text = line.replace(/^#{1,6} /, "");
        return { kind: text === line ? "paragraph" : "heading", text };
      });
    });
}

function documentOf(lines: Block[], page: number, isConverted: boolean): Content {
  const { items, ...place } = pageOf(lines, page, LINES_PER_PAGE);
  let isCut = false;
  function cut(text: string, maxChars: number): string {
    isCut ||= text.length > maxChars;
    return cutShort(text, maxChars);
  }
  function shown(cells: string[]): string[] {
    isCut ||= cells.length > MAX_COLUMNS;
    return cells.slice(0, MAX_COLUMNS).map((cell) => cut(cell, MAX_CELL_CHARS));
  }
  const blocks: Block[] = [];
  for (const [index, line] of items.entries()) {
    const [last, above] = [blocks.at(-1), items[index - 1]];
    if (line.kind !== "table") blocks.push({ ...line, text: cut(line.text, MAX_PARAGRAPH_CHARS) });
    else if (last?.kind === "table" && above?.kind === "table" && above.head === line.head)
      last.rows.push(...line.rows.map(shown));
    else blocks.push({ kind: "table", head: shown(line.head), rows: line.rows.map(shown) });
  }
  return { kind: "document", ...place, items: blocks, isConverted, isCut };
}

/** What cannot be read as its name promises is text, whose own query says more. */
export async function content(blobs: BlobReader, digest: Digest, name: string, page: number): Promise<Content> {
  const head = await getRange(blobs, digest, 0, HEAD_BYTES);
  if (imageTypeOf(head)) return { kind: "image" };
  const [extension, markup] = [extensionOf(name), markupOf(name)];
  const isConverted = WITH_TABLES.includes(formatOf(name, head) ?? "");
  const [isPatch, isGrid] = [["patch", "diff"].includes(extension), ["csv", "tsv"].includes(extension)];
  if (!(isConverted || markup || isPatch || isGrid)) return { kind: "text" };
  const text = await wholeText(blobs, digest, name);
  if (!text) return { kind: "text" };
  if (isConverted) return documentOf(linesOf(text), page, true);
  if (markup) return { kind: markup };
  if (isPatch) {
    const changes = tryParse(() => changesIn(text, page)).data;
    return changes?.total ? { kind: "patch", ...changes } : { kind: "text", note: "This is not a well-formed patch." };
  }
  const grid = tryParse(() => gridOf(text, extension === "tsv" ? "\t" : undefined)).data;
  if (!grid) return { kind: "text", note: "Not shown as a table: it has a quote that is not closed." };
  return documentOf(rowsOf(grid), page, false);
}
