import { counted, figure, oneLine } from "../../base/wording.ts";
import type { CriterionVerdicts, JudgingPlan, TaskVerdicts, Verdict } from "../../client/index.ts";
import { aboutUsd, basisLines } from "./forecast.ts";
import { firstFew, indentedText, table } from "./table.ts";

const MAX_PLANNED_ROWS = 40;
const REGRADE = {
  begins: "This regrade would set the stored verdicts aside.",
  "goes-on": "A regrade was stopped, and would go on with the verdicts that it lacks.",
};

const HEADINGS = { check: "The check", expected: "The expected reply", verifier: "The verifier", rubric: undefined };

function sizeLines({ judge, questions, inputChars, estimated }: JudgingPlan): string[] {
  if (!judge || questions === 0) return [];
  const { sharedChars, cachedChars, ownChars } = inputChars;
  const all = `${estimated ? "about " : ""}${counted(sharedChars + cachedChars + ownChars, "character")}`;
  const name = oneLine(judge.model ?? judge.command?.join(" ") ?? judge.kind);
  return [`The judge, ${name}, would be sent ${all}, of which a provider may have ${figure(cachedChars)} cached.`];
}

export function judgingPlanLines(plan: JudgingPlan): string[] {
  const { run, questions, checks, reused, regrade } = plan;
  const rows = plan.tasks
    .filter((task) => task.questions + task.checks > 0 || task.ungraded)
    .map(({ id, outputs, questions, checks, reused, ungraded }) => [
      `  ${id}`,
      ...[outputs, questions, checks, reused].map(figure),
      ungraded ? `ungraded: ${oneLine(ungraded)}` : "",
    ]);
  const head = ["  Task", "Outputs", "Questions", "Checks", "Reused"];
  return [
    `Judging ${run} would ask ${counted(questions, "question")}, run ${counted(checks, "check")} and reuse ${counted(reused, "verdict")}.`,
    ...(regrade ? [REGRADE[regrade]] : []),
    ...(rows.length > 0 ? firstFew(table([head, ...rows]), MAX_PLANNED_ROWS) : []),
    ...sizeLines(plan),
    ...(plan.basis ? [...basisLines([plan.basis]), `Cost: ${aboutUsd(plan.usd)}.`] : []),
    "Nothing was spent or recorded.",
  ];
}

function verdictLines({ arm, rollout, score, reason, ungraded }: Verdict, isCheck: boolean): string[] {
  const said = score === null ? `ungraded: ${ungraded}` : isCheck ? String(score) : score === 1 ? "pass" : "fail";
  return [`  ${arm}${rollout === null ? "" : ` ${rollout}`}: ${said}`, ...(reason ? indentedText(6, reason) : [])];
}

function criterionLines({ number, text, weight, verdicts }: CriterionVerdicts, { gradedBy }: TaskVerdicts): string[] {
  const heading = (gradedBy && HEADINGS[gradedBy]) ?? `Criterion ${number}, weight ${weight}`;
  const showsScores = gradedBy !== "rubric" && gradedBy !== "expected";
  return [
    "",
    heading,
    ...(text ? indentedText(4, text) : []),
    ...verdicts.flatMap((verdict) => verdictLines(verdict, showsScores)),
  ];
}

export function verdictsLines(verdicts: TaskVerdicts): string[] {
  const { run, task, judge, arms, criteria, unread } = verdicts;
  const scores = arms.map(({ arm, score, ungraded }) => [
    `  ${arm}`,
    score === null ? `ungraded: ${ungraded}` : `${(score * 100).toFixed(1)}%`,
  ]);
  return [
    `${task} in ${run}${judge ? `, judged by ${oneLine(judge)}` : ""}`,
    ...table(scores),
    ...(unread ? [`Texts and reasons are left out where they cannot be read: ${unread}.`] : []),
    ...criteria.flatMap((criterion) => criterionLines(criterion, verdicts)),
  ];
}
