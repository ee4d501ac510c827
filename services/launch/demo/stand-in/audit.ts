import { PRACTICES, type Practice } from "./practices.ts";
import { reportOf } from "./report.ts";
import type { Request } from "./request.ts";
import { type InputFile, linesOf, rowsOf } from "./rows.ts";
import { MULTIPLE_FILES } from "./skills.ts";

export interface Source {
  request: Request;
  files: InputFile[];
}

/** What a deliverable can get wrong: a file that was never read, or a practice, by its name. */
const SLIPS = [MULTIPLE_FILES, ...PRACTICES.map(({ name }) => name)];

/** Every combination of slips, the shortest first. */
const EXPLANATIONS = subsetsOf(SLIPS).sort((a, b) => a.length - b.length);

/**
 * Checks a deliverable against the source: the fewest slips that reproduce its figures.
 * One that nothing reproduces, such as a missing one, counts as having them all.
 */
export function slipsIn(deliverable: string | undefined, source: Source): string[] {
  const delivered = linesOf(deliverable ?? "").join("\n");
  return EXPLANATIONS.find((slips) => reportWith(slips, source).trim() === delivered) ?? SLIPS;
}

/** The first row of the source that the practice would drop or read differently. */
export function rowNeeding(practice: Practice, { files }: Source): string {
  const rows = files.flatMap(rowsOf);
  const unchanged = new Set(practice.apply(rows));
  const row = rows.find((candidate) => !unchanged.has(candidate));
  return row ? `\`${row.text}\` in ${row.file}` : "no row";
}

export function describeSlips(slips: string[]): string {
  return slips.length === 0 ? "agrees with the source" : `mishandles ${slips.join(", ")}`;
}

function reportWith(slips: string[], { request, files }: Source): string {
  const read = slips.includes(MULTIPLE_FILES) ? files.slice(0, 1) : files;
  const followed = PRACTICES.filter(({ name }) => !slips.includes(name));
  return reportOf(request, read, followed);
}

function subsetsOf([first, ...rest]: string[]): string[][] {
  return first === undefined ? [[]] : subsetsOf(rest).flatMap((subset) => [subset, [first, ...subset]]);
}
