import { existsSync } from "node:fs";
import { join } from "node:path";
import { dollars } from "../../base/money.ts";
import { counted } from "../../base/wording.ts";
import type { EvalAccount } from "../../outputs/eval/sections.ts";
import type { LearnResult } from "../../outputs/learn/learn-result.ts";
import { LEARNED_FOLDER, learnAccountOf } from "../../outputs/learn/sections.ts";
import { accountLines, readerHere } from "./evaluation.ts";

export function learnAccountHere(result: LearnResult, results: string): EvalAccount {
  return learnAccountOf(result, { ...readerHere(results), isWritten: existsSync(join(results, LEARNED_FOLDER)) });
}

/** What `learn` or `resume` added to a run that had spent before. */
export function newSpendLines({ spend: { calls, newCalls, newUsd } }: LearnResult): string[] {
  return newCalls === calls ? [] : [`This command spent ${dollars(newUsd)} in ${counted(newCalls, "call")}.`];
}

export function learningLines(result: LearnResult, results: string): string[] {
  return accountLines(learnAccountHere(result, results));
}
