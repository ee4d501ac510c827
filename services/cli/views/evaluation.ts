import { relative } from "node:path";
import type { EvalResult } from "../../outputs/eval/eval-result.ts";
import { accountOf, type EvalAccount, type Reader } from "../../outputs/eval/sections.ts";
import type { Section } from "../../outputs/report/sections.ts";
import { table, under } from "./table.ts";

/** Its paths lead from the working directory, so that a pasted result tells nothing of this machine. */
export function readerHere(results: string): Reader {
  return { results: relative(process.cwd(), results) || ".", now: Date.now() };
}

export function accountHere(result: EvalResult, results: string): EvalAccount {
  return accountOf(result, readerHere(results));
}

function sectionLines({ title, rows = [], sentences = [], items = [] }: Section): string[] {
  const body = [...table(rows), ...sentences, ...items];
  return title ? [title, ...under(body)] : body;
}

export function accountLines({ headline, sections }: EvalAccount): string[] {
  return [headline, ...sections.flatMap((section) => ["", ...sectionLines(section)])];
}

export function evaluationLines(result: EvalResult, results: string): string[] {
  return accountLines(accountHere(result, results));
}
