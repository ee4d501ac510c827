// What a person sees on a sheet beside the values of its cells.
import { grouped } from "../../base/lists.ts";
import type { RangeReader } from "./chart.ts";
import { canvasOf, shapeTexts } from "./drawing.ts";
import { mark } from "./markdown.ts";
import {
  all,
  child,
  children,
  integerOf,
  isOn,
  localName,
  type OfficePackage,
  relationId,
  textOf,
} from "./office-package.ts";
import { COLUMNS_IN_SHEET, columnName, nameOf, type Place, type Sheet, stringOf } from "./xlsx-cells.ts";

const MAX_LISTED_RANGES = 40;
const NO_PLACE = "?";
/** A header's codes for its sections, fonts, sizes and colours. */
const HEADER_CODE = /&(?:"[^"]*"|\d+|K[\dA-F+-]{6}|(.))/gi;
const HEADER_FIELDS = new Map(
  Object.entries({
    "&": "&",
    L: " ",
    C: " ",
    R: " ",
    P: "[page]",
    N: "[pages]",
    D: "[date]",
    T: "[time]",
    F: "[file]",
    A: "[sheet]",
    G: "[Image]",
  }),
);

export function sheetNotes(xlsx: OfficePackage, sheet: Sheet, readRange: RangeReader): string[] {
  const { frame, path } = sheet;
  const links = xlsx.links(path);
  const comments = xlsx.relatedXml(path, "comments");
  const hiddenColumns = all(frame, "col")
    .filter(({ attribs }) => isOn(attribs.hidden))
    .map(({ attribs }) => span(columnAt(attribs.min), columnAt(attribs.max)));
  const hiddenRows = blocks(sheet.hiddenRows.map((row) => ({ row, column: 0 })));
  const margins = children(child(frame, "headerFooter")).map((margin) => {
    const text = textOf(margin).replace(HEADER_CODE, (_, code) => HEADER_FIELDS.get(code) ?? "");
    return text.trim() && mark(margin.name.endsWith("Header") ? "Header" : "Footer", text);
  });
  const layout = [
    listed("Hidden rows", hiddenRows),
    listed("Hidden columns", hiddenColumns),
    listed(
      "Merged",
      all(frame, "mergeCell").map(({ attribs }) => attribs.ref),
    ),
    ...fills(sheet),
    listed(
      "Conditional formatting, not applied",
      all(frame, "conditionalFormatting").map((rule) => rule.attribs.sqref ?? textOf(child(rule, "sqref"))),
    ),
    listed(
      "Sparklines",
      all(frame, "sparkline").map((line) => `${textOf(child(line, "sqref"))} of ${textOf(child(line, "f"))}`),
    ),
    listed(
      "Controls, not shown",
      all(frame, "control").map(({ attribs }) => attribs.name),
    ),
    listed("Embedded objects", [...new Set(all(frame, "oleObject").map(({ attribs }) => attribs.progId))]),
    ...all(frame, "dataValidation")
      .filter(({ attribs }) => attribs.type === "list")
      .map((list) =>
        mark(
          `Drop-down list on ${list.attribs.sqref ?? textOf(child(list, "sqref"))}`,
          textOf(child(list, "formula1")),
        ),
      ),
    ...all(frame, "hyperlink")
      .filter((link) => links.has(relationId(link)))
      .map((link) => mark(`Link on ${link.attribs.ref ?? NO_PLACE}`, links.get(relationId(link)))),
    ...new Set(margins),
  ];
  return [
    layout.filter(Boolean).join("\n"),
    ...all(comments, "comment").map((comment) => {
      const { value, rich = value } = stringOf(child(comment, "text"));
      return `Comment on ${comment.attribs.ref ?? NO_PLACE}: ${rich}`;
    }),
    ...[...xlsx.related(path, "drawing").values()].flatMap((drawing) =>
      children(xlsx.xml(drawing))
        .filter(({ name }) => localName(name) === "wsDr")
        .flatMap((shapes) => shapeTexts(shapes, canvasOf(xlsx, drawing, readRange))),
    ),
  ];
}

function listed(kind: string, ranges: (string | undefined)[]): string {
  const more = ranges.length > MAX_LISTED_RANGES ? ` and ${ranges.length - MAX_LISTED_RANGES} more` : "";
  return ranges.length > 0 ? mark(kind, ranges.slice(0, MAX_LISTED_RANGES).join(", ") + more) : "";
}

/** A colour is often a cell's only status. */
function fills({ cells }: Sheet): string[] {
  const filled = [...cells.values()].filter(({ style }) => style?.fill);
  return grouped(filled, ({ style }) => `Filled with ${style?.fill}`).map(([kind, places]) =>
    listed(kind, blocks(places)),
  );
}

const columnAt = (number: string | undefined) =>
  columnName(Math.min(integerOf(number) ?? 0, COLUMNS_IN_SHEET)) || NO_PLACE;

const span = (first: string, last: string) => (first === last ? first : `${first}:${last}`);

/** Joins places, given in reading order, into rectangles. */
function blocks(places: Place[]): string[] {
  const runs: { first: Place; last: Place }[] = [];
  for (const place of places) {
    const run = runs.at(-1);
    if (run?.last.row === place.row && run.last.column === place.column - 1) run.last = place;
    else runs.push({ first: place, last: place });
  }
  const latestByColumns = new Map<string, (typeof runs)[number]>();
  const joined = runs.filter((run) => {
    const columns = `${run.first.column} ${run.last.column}`;
    const above = latestByColumns.get(columns);
    const continues = above?.last.row === run.first.row - 1;
    if (continues) above.last = run.last;
    else latestByColumns.set(columns, run);
    return !continues;
  });
  return joined.map(({ first, last }) => span(nameOf(first), nameOf(last)));
}
