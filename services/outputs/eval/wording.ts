// An eval's result in sentences, the same in the terminal, in Markdown and in JUnit XML.

import { dollars, spendText } from "../../base/money.ts";
import { counted, figure, oneLine } from "../../base/wording.ts";
import { TO_CONTINUE } from "../../projections/next-steps.ts";
import { confidenceText, countNote, intervalText, percent, points, tooFewDiffer } from "../report/wording.ts";
import type { Conclusion, Difference } from "../statistics/difference.ts";
import type { Resolution } from "../statistics/resolution.ts";
import type { EvalArm, EvalResult } from "./eval-result.ts";

const MAX_STOP_CHARS = 400;
const AGE_UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };

export const isUnderWay = ({ status }: EvalResult) => ["running", "pausing", "cancelling"].includes(status);

export const countingTasks = ({ tasks }: EvalResult) => tasks.filter(({ leftOut }) => leftOut === null);

/** As they are typed, these two read as a full stop and as "nothing". */
function inWords(harness: string): string {
  if (/^\.[/\\]?$/.test(harness)) return "this folder's harness";
  return harness === "none" ? "the bare agent" : oneLine(harness);
}

export function headline(result: EvalResult): string {
  const { run, status, reason, verdict, arms, tasks } = result;
  const [candidate, baseline] = arms.map(({ harness }) => inWords(harness));
  const counting = countingTasks(result).length;
  if (status !== "done")
    return `No verdict yet: ${run} is ${status}${reason ? ` (${oneLine(reason, MAX_STOP_CHARS)})` : ""}`;
  if (result.tooManyLeftOut)
    return `No verdict: too many tasks are left out, ${figure(tasks.length - counting)} of ${figure(tasks.length)}`;
  if (verdict === null)
    return `Score: ${percent(arms[0]?.score ?? null)} for ${candidate}, on ${counted(counting, "task")}`;
  // The first line must not say "within noise" of a change that the gate has just stopped for being worse.
  if (result.gate?.failOn === "worse" && result.gate.failed && verdict !== "worse")
    return `Broke tasks: ${candidate} does worse than ${baseline} on these very tasks`;
  if (verdict === "within-noise" && result.difference && tooFewDiffer(result.difference))
    return `Too few tasks differ to tell ${candidate} from ${baseline}`;
  const claims: Record<Conclusion | "unchanged", string> = {
    better: `Better: ${candidate} beats ${baseline}`,
    worse: `Worse: ${candidate} loses to ${baseline}`,
    "within-noise": `Within noise: these tasks do not tell ${candidate} from ${baseline}`,
    "too-few": `Too few tasks to tell ${candidate} from ${baseline}`,
    unchanged: `Unchanged: ${candidate} is the same harness as ${baseline}, so no call was made`,
  };
  return claims[verdict];
}

export function gapSentence(difference: Difference, confidence: number): string {
  const { mean, pairs, interval, wins, ties, losses } = difference;
  const range = interval ? ` (${confidenceText(confidence)} interval ${intervalText(difference)})` : "";
  const tally = `${figure(wins)} won, ${figure(ties)} tied, ${figure(losses)} lost`;
  return `Difference: ${points(mean)} points${range} on ${counted(pairs, "task")}: ${tally}.`;
}

/** `show` is the verb, in the tense of a plan or of a result, and `tasks` its subject. */
export function resolutionSentence(
  { detectable, tasksForFivePoints }: Resolution,
  show: string,
  tasks = "These tasks",
): string {
  const claim =
    detectable === null
      ? `${tasks} are too few to show any difference reliably.`
      : `${tasks} ${show} a difference of about ${Math.round(detectable * 100)} points or more.`;
  // The estimate is rough, and more digits would hide that.
  const needed = tasksForFivePoints && figure(Number(tasksForFivePoints.toPrecision(2)));
  return `${claim}${needed ? ` About ${needed} such tasks would show 5 points.` : ""}`;
}

function ordersSentence({ shown, disagreed }: NonNullable<EvalResult["orders"]>): string {
  if (shown === 0) return "No pair needed the selector.";
  return `The selector's two orders disagreed on ${figure(disagreed)} of ${counted(shown, "pair")}${disagreed > 0 ? "; such a pair is a tie" : ""}.`;
}

/** What the verdict rests on. */
export function evidence({ difference, confidence, resolution, orders }: EvalResult): string[] {
  if (!difference) return [];
  return [
    gapSentence(difference, confidence),
    difference.verdict === "too-few" && `A verdict takes at least ${counted(difference.minTasks, "task")}.`,
    countNote(difference),
    orders && `Points are the share of pairs won less the share lost. ${ordersSentence(orders)}`,
    resolution && resolutionSentence(resolution, "could have shown"),
  ].filter((sentence) => typeof sentence === "string");
}

export function gateSentences({ gate, verdict, arms }: EvalResult): string[] {
  if (!gate) return [];
  const name = `The gate (--fail-on ${gate.failOn})`;
  if (verdict === null) return [`${name} needs a verdict, so it has neither passed nor failed.`];
  const chance = gate.p === null ? "" : ` (p = ${gate.p.toLocaleString("en", { maximumSignificantDigits: 2 })})`;
  const why =
    gate.failOn === "worse"
      ? `these tasks got worse by more than chance${chance}`
      : "the candidate is not shown to be better";
  const differsFromVerdict = gate.failOn === "worse" && gate.failed !== (verdict === "worse");
  return [
    gate.failed ? `${name} failed: ${why}.` : `${name} passed.`,
    differsFromVerdict && "For other tasks like these, the verdict is still open.",
    gate.failed &&
      arms.some(({ reused }) => reused > 0) &&
      "Reused rollouts may have been lucky or unlucky. To make both sides anew, add --fresh.",
  ].filter((sentence) => sentence !== false);
}

function ageText(ms: number): string {
  const [unit, length] = Object.entries(AGE_UNITS).find(([, length]) => ms >= length) ?? [];
  return unit && length ? counted(Math.floor(ms / length), unit) : "under a minute";
}

export function reuseSentences({ name, reused, rollouts, oldestRollout }: EvalArm, now: number): string[] {
  if (reused === 0 || oldestRollout === null) return [];
  const age = `${ageText(now - Date.parse(oldestRollout))} old (${oldestRollout.slice(0, 10)})`;
  return [`The ${name} reuses ${figure(reused)} of its ${counted(rollouts, "rollout")}, the oldest ${age}.`];
}

/** A plan's count of calls leaves grading out, so the result names that part. */
export function wholeSpend(spend: EvalResult["spend"]): string {
  const grading = spend.byRole.judge?.calls;
  return grading ? `${spendText(spend)}, ${figure(grading)} of them for grading` : spendText(spend);
}

export function spendSentence({ spend }: EvalResult): string {
  const latest = `${dollars(spend.newUsd)} in ${counted(spend.newCalls, "call")}`;
  return spend.newCalls === spend.calls
    ? `Spent: ${wholeSpend(spend)}.`
    : `Spent: ${latest} in the last launch. The whole run: ${wholeSpend(spend)}.`;
}

export function nextSteps(result: EvalResult): string[] {
  if (isUnderWay(result))
    return ['"harness2 status" shows how it stands. If that leaves outputs to grade, "harness2 resume" grades them.'];
  if (result.status !== "done") return [TO_CONTINUE];
  return result.tooManyLeftOut ? ["Mend the causes above, and repeat the command. What is finished is reused."] : [];
}
