// Office files written by real programs. A suite that uses them starts with `needs(...OFFICE_PROGRAMS)`.
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import pLimit from "p-limit";
import { scratch } from "../support/scratch.ts";

export const OFFICE_PROGRAMS = ["pandoc", "soffice"];

/** A picture of one pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** A text that starts with `=` is a formula, as in `=SUM([.B1:.B2])`. A `style` is percent, money or date. */
export type Cell = string | number | null | { value: number; style: "percent" | "money" | "date" };

/** Two LibreOffices cannot share a profile, and a new profile takes seconds. */
const oneAtATime = pLimit(1);
let profile: string | undefined;

/** Markdown to the docx, pptx or ipynb that `file` names, by pandoc. Returns `file`, as all the writers do. */
export async function writeWithPandoc(file: string, markdown: string): Promise<string> {
  await mkdir(dirname(file), { recursive: true });
  await execa("pandoc", ["--from", "markdown-smart", "--output", file], { input: markdown });
  return file;
}

/** Opens `source` in LibreOffice and saves it in the format that `file` names. */
export async function saveWithLibreOffice(file: string, source: string): Promise<string> {
  profile ??= pathToFileURL(scratch("office-profile")).href;
  const folder = scratch("office");
  const copy = join(folder, `document${extname(source)}`);
  await copyFile(source, copy);
  const format = extname(file).slice(1).toLowerCase();
  const args = [`-env:UserInstallation=${profile}`, "--headless", "--convert-to", format, "--outdir", "saved", copy];
  await oneAtATime(() => execa("soffice", args, { cwd: folder }));
  await mkdir(dirname(file), { recursive: true });
  await copyFile(join(folder, "saved", `document.${format}`), file);
  return file;
}

export async function writePdf(file: string, markdown: string): Promise<string> {
  return saveWithLibreOffice(file, await writeWithPandoc(join(scratch("office"), "source.docx"), markdown));
}

/** Rows by the name of their sheet. LibreOffice works out the formulas. */
export async function writeXlsx(file: string, sheets: Record<string, Cell[][]>): Promise<string> {
  const rowXml = (row: Cell[]) => `<table:table-row>${row.map(cellXml).join("")}</table:table-row>`;
  const tables = Object.entries(sheets).map(
    ([name, rows]) => `<table:table table:name="${escaped(name)}">${rows.map(rowXml).join("")}</table:table>`,
  );
  const source = join(scratch("office"), "source.fods");
  await writeFile(source, spreadsheetXml(tables.join("")));
  return saveWithLibreOffice(file, source);
}

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function cellXml(cell: Cell): string {
  if (cell === null) return "<table:table-cell/>";
  if (typeof cell !== "string") {
    const { value, style } = typeof cell === "number" ? { value: cell, style: "Default" } : cell;
    return `<table:table-cell table:style-name="${style}" office:value-type="float" office:value="${value}"/>`;
  }
  if (cell.startsWith("=")) return `<table:table-cell table:formula="of:${escaped(cell)}"/>`;
  return `<table:table-cell office:value-type="string"><text:p>${escaped(cell)}</text:p></table:table-cell>`;
}

function spreadsheetXml(tables: string): string {
  const spaces = {
    office: "office:1.0",
    table: "table:1.0",
    text: "text:1.0",
    style: "style:1.0",
    number: "datastyle:1.0",
    of: "of:1.2",
  };
  const declared = Object.entries(spaces).map(
    ([name, urn]) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${urn}"`,
  );
  const styles = ["percent", "money", "date"].map(
    (name) => `<style:style style:name="${name}" style:family="table-cell" style:data-style-name="${name}-format"/>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${declared.join(" ")} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:automatic-styles>
<number:percentage-style style:name="percent-format"><number:number number:decimal-places="1" number:min-integer-digits="1"/><number:text>%</number:text></number:percentage-style>
<number:number-style style:name="money-format"><number:text>$</number:text><number:number number:decimal-places="2" number:min-integer-digits="1" number:grouping="true"/></number:number-style>
<number:date-style style:name="date-format"><number:year number:style="long"/><number:text>-</number:text><number:month number:style="long"/><number:text>-</number:text><number:day number:style="long"/></number:date-style>
${styles.join("")}
</office:automatic-styles>
<office:body><office:spreadsheet>${tables}</office:spreadsheet></office:body>
</office:document>`;
}
