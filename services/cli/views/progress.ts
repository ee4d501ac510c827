import type { LearnStep } from "../../../events/learn/terms.ts";
import { dollars, spendText } from "../../base/money.ts";
import { counted } from "../../base/wording.ts";
import type { StepNews } from "../../client/index.ts";
import type { Progress } from "../../projections/progress.ts";
import { firstFew, table } from "./table.ts";

const MAX_ACTIVE_ROWS = 10;

const STEP_NEWS: Record<LearnStep, (label: string) => string> = {
  practise: () => "practising on the training tasks",
  distil: () => "distilling candidates from the practice",
  heat: (label) => `racing ${label} against the current harness, in the heat`,
  final: (label) => `racing ${label} against the current harness, in the final`,
  test: () => "Testing the learned harness against yours, on the tasks that were kept unseen",
};

export function stepLine({ step, round, label = "a candidate" }: StepNews): string {
  return `${step === "test" ? "" : `Round ${round ?? 1}: `}${STEP_NEWS[step](label)}`;
}

export function progressLines({ status, step, tasks, active, callsInFlight, spend }: Progress): string[] {
  const state = `[${step === undefined ? status : status === "running" || status === "done" ? step : `${step}, ${status}`}]`;
  const calls = `${counted(callsInFlight, "call")} under way, spent ${spendText(spend)}`;
  // Distilling is none of the user's tasks.
  if (step === "distil") return [`${state} ${calls}`];
  const notOk = tasks.notOk > 0 ? ` (${tasks.notOk} not ok)` : "";
  const done = `${tasks.ended} of ${counted(tasks.total, "task")} ended${notOk}`;
  const rows = table(active.map(({ id, phase }) => [`  ${id}`, phase]));
  return [`${state} ${done}, ${calls}`, ...firstFew(rows, MAX_ACTIVE_ROWS)];
}

export const judgingProgressLine = ({ calls, questions, usd }: Record<"calls" | "questions" | "usd", number>) =>
  `Judging ${counted(questions, "question")}: ${counted(calls, "call")} made, ${dollars(usd)} spent`;
