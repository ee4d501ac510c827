/** The one kind of request that the stand-in understands: a figure for each group of rows. */
export interface Request {
  measure: "Add up" | "Average" | "Count";
  /** The column to add up or average. */
  column: string | undefined;
  groupBy: string;
  where: { column: string; value: string } | undefined;
  /** The name of the file to write, and its two columns. */
  file: string;
  header: string[];
}

const MEASURE = /(Add up|Average|Count) (?:`(.+?)`|the lines) for each `(.+?)`(?: where `(.+?)` is `(.+?)`)?/;
const DELIVERABLE = /Write `output\/(.+?)` with the columns `(.+?)` and `(.+?)`/;

export function requestIn(text: string): Request | undefined {
  const sentences = text.replace(/\s+/g, " ");
  const [, measure, column, groupBy, whereColumn, value] = MEASURE.exec(sentences) ?? [];
  const [, file, ...header] = DELIVERABLE.exec(sentences) ?? [];
  if (!groupBy || !file) return undefined;
  const where = whereColumn && value ? { column: whereColumn, value } : undefined;
  return { measure: measure as Request["measure"], column, groupBy, where, file, header };
}

export const NOT_UNDERSTOOD =
  "I am the demo's rule-based stand-in. I follow only requests that are worded like the demo's; use a real model for others.";
