import { evalJunit } from "../eval/junit.ts";
import type { LearnResult } from "./learn-result.ts";
import { learnEvidence, learnHeadline } from "./wording.ts";

export function learnJunit(result: LearnResult): string {
  return evalJunit(result, { command: "learn", sentences: [`${learnHeadline(result)}.`, ...learnEvidence(result)] });
}
