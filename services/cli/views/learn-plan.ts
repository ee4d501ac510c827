import type { LearnStep } from "../../../events/learn/terms.ts";
import { dollars } from "../../base/money.ts";
import { counted, figure } from "../../base/wording.ts";
import type { LearnPlan, PlannedStep } from "../../client/index.ts";
import { resolutionSentence } from "../../outputs/eval/wording.ts";
import { DECIDERS } from "./eval-plan.ts";
import { basisLines, span } from "./forecast.ts";
import { forecast } from "./plan.ts";
import { firstFew, table, under } from "./table.ts";

const MAX_SPLIT_ROWS = 40;

const STEP_NOTES = [
  "This is what is left to do if every round adopts a candidate. If none does, there is no test.",
  "A step's calls include those that compare a pair of outputs, and its cost includes the judge's questions.",
];

const STEPS: Record<LearnStep, [name: string, does: string]> = {
  practise: ["practise", "improves the harness on each training task"],
  distil: ["distil", "makes candidates of the edits that recur"],
  heat: ["race: heat", "finds the best candidate"],
  final: ["race: final", "decides whether it becomes current"],
  test: ["test", "compares the learned harness with yours"],
};

function stepLines({ steps }: LearnPlan): string[] {
  const columns: [head: string, isShown: boolean, cell: (step: PlannedStep) => string][] = [
    ["ROUND", steps.some(({ round }) => (round ?? 1) > 1), ({ round }) => String(round ?? "-")],
    ["STEP", true, ({ step }) => STEPS[step][0]],
    ["TASKS", true, ({ tasks }) => figure(tasks)],
    ["CALLS", true, ({ calls }) => span(calls, figure)],
    ["PAIR CALLS", steps.some(({ pairCalls }) => pairCalls > 0), ({ pairCalls }) => atMost(pairCalls)],
    ["JUDGE'S QUESTIONS", steps.some(({ questions }) => questions > 0), ({ questions }) => atMost(questions)],
    ["COST", true, ({ usd }) => (usd ? span(usd, dollars) : "unknown")],
    ["WHAT IT DOES", true, ({ step }) => STEPS[step][1]],
  ];
  const shown = columns.filter(([, isShown]) => isShown);
  return table([shown.map(([head]) => head), ...steps.map((step) => shown.map(([, , cell]) => cell(step)))]);
}

const atMost = (count: number) => (count > 0 ? `up to ${figure(count)}` : "-");

function headline({ run, split }: LearnPlan): string {
  return `Plan for ${run}: learn from ${counted(split.train.length, "task")}, and test on ${counted(split.test.length, "other")}`;
}

function heldBackLines({ heldBackUsd, budgetUsd, spentUsd }: LearnPlan): string[] {
  if (heldBackUsd === 0 || budgetUsd === null) return [];
  const held = dollars(heldBackUsd);
  return heldBackUsd > budgetUsd - spentUsd
    ? [`The test alone needs ${held} held back, which is more than the budget has left; raise --budget-usd.`]
    : [`${held} of the budget is held back for the test.`];
}

function closingLines(plan: LearnPlan): string[] {
  const { calls, by, resolution } = plan;
  const total = forecast({ ...plan, ceilingUsd: null });
  if (calls.max === 0) return [total];
  return [
    total,
    ...heldBackLines(plan),
    DECIDERS[by],
    resolutionSentence(resolution, "should be able to show", "The test's tasks"),
  ];
}

export function shortLearnPlan(plan: LearnPlan): string[] {
  const steps = plan.calls.max > 0 ? under(stepLines(plan)) : [];
  return [headline(plan), ...steps, ...closingLines(plan)];
}

export function fullLearnPlan(plan: LearnPlan): string[] {
  const { split, steps, basis } = plan;
  const side = (heading: string, ids: string[]) => [heading, ...firstFew(under(ids), MAX_SPLIT_ROWS)];
  const blocks = [
    [headline(plan)],
    side("For training", split.train),
    side("For the test, unseen until then", split.test),
    steps.length > 0 ? [...stepLines(plan), ...STEP_NOTES] : [],
    basis.length > 0 ? basisLines(basis) : [],
    closingLines(plan),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}
