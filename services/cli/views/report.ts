import type { Report } from "../../outputs/report/report.ts";
import { type Chapter, chaptersOf, type Section } from "../../outputs/report/sections.ts";
import { settingsChapters } from "../../outputs/report/setting-sections.ts";
import { firstFew, table, under } from "./table.ts";

const MAX_ITEMS = 20;

function sectionLines({ title, rows = [], sentences = [], items = [] }: Section): string[] {
  const gap = rows.length > 0 && sentences.length > 0 ? [""] : [];
  const body = [...under(table(rows)), ...gap, ...under(sentences)];
  return ["", title, ...body, ...firstFew(under(items), MAX_ITEMS)];
}

/** The table of settings comes last, where a long report leaves it in view. */
export function reportLines(report: Report): string[] {
  return chapterLines([...chaptersOf(report), ...settingsChapters(report)]);
}

export function chapterLines(chapters: Chapter[]): string[] {
  return chapters.flatMap(({ title, sections }) => ["", title, ...sections.flatMap(sectionLines)]).slice(1);
}
