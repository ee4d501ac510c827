import type { Digest } from "../../../events/digest.ts";
import type { LearnStep } from "../../../events/learn/terms.ts";
import type { EvalResult } from "../eval/eval-result.ts";

export interface LearnedEdit {
  /** The round and the candidate that brought it. */
  round: number;
  label: string;
  /** In the distiller's own words, but with the paths that the harness's files have in the user's project. */
  text: string;
  /** The practised tasks that it names as its support. */
  tasks: string[];
}

export interface LearnCandidate {
  label: string;
  /** How far it came. `unchanged` and `fell-back` made no harness, and `repeated` made one that another candidate had. */
  ending: "adopted" | "lost-final" | "lost-heat" | "racing" | "repeated" | "unchanged" | "fell-back";
  /** Why it fell back. */
  error: string | null;
}

export interface LearnRound {
  round: number;
  /** The tasks that got through the practice. */
  practised: number;
  candidates: LearnCandidate[];
  /** The label of the one that became current. */
  adopted: string | null;
}

/** The test's result, in which the candidate is the learned harness and the baseline the user's own. `spend` is of all steps. */
export interface LearnResult extends EvalResult {
  /** The tasks' ids. */
  split: { train: string[]; test: string[] };
  rounds: LearnRound[];
  /** The step that is under way, or that it stopped in. Null once it has ended. */
  step: LearnStep | null;
  /** The budget had no room for all the rounds that were asked for. */
  isCutShort: boolean;
  /** The digests of the user's own harness and, once learning has ended, of the learned one. */
  harnesses: { own: Digest; learned: Digest | null };
  edits: LearnedEdit[];
  /** How many different harnesses this run has tried on its test tasks. Each one more makes a false `better` likelier. */
  harnessesTested: number;
}
