import type { EvalPlan } from "../../client/index.ts";
import { resolutionSentence } from "../../outputs/eval/wording.ts";
import { fullPlan } from "./plan.ts";

export const DECIDERS = {
  grades: "The tasks' own grading decides.",
  selector: "The selector decides: it sees each pair of outputs blind, in both orders.",
};

export function comparisonLines({ by, resolution }: EvalPlan): string[] {
  if (!resolution) return ["The tasks' own grading scores the one harness. To compare it, add --against."];
  return [DECIDERS[by], resolutionSentence(resolution, "should be able to show")];
}

export function fullEvalPlan(plan: EvalPlan): string[] {
  if (plan.unchanged) return [`Plan for ${plan.run}: the two harnesses are the same, so no call is needed.`];
  return [...fullPlan(plan), ...comparisonLines(plan)];
}
