import type { EvalPlan } from "../../client/index.ts";
import { resolutionSentence } from "../../outputs/eval/wording.ts";
import { fullPlan } from "./plan.ts";

export const DECIDERS = {
  grades: "The tasks' own grading decides.",
  selector: "The selector decides: it sees each pair of outputs blind, in both orders.",
};

const GRADING_ON_TOP = "Grading comes on top: a call for each criterion, or a free one for each check.";

export function comparisonLines({ by, calls, resolution }: EvalPlan): string[] {
  const onTop = by === "grades" && calls.max > 0 ? [GRADING_ON_TOP] : [];
  return resolution
    ? [...onTop, DECIDERS[by], resolutionSentence(resolution, "should be able to show")]
    : [...onTop, "The tasks' own grading scores the one harness. To compare it, add --against."];
}

export function fullEvalPlan(plan: EvalPlan): string[] {
  if (plan.unchanged) return [`Plan for ${plan.run}: the two harnesses are the same, so no call is needed.`];
  return [...fullPlan(plan), ...comparisonLines(plan)];
}
