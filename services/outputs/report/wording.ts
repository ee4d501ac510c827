// The report's figures in words, the same in the terminal and on the page.

import { sum } from "../../base/lists.ts";
import { type Cost, dollars } from "../../base/money.ts";
import { benchmarkText, counted } from "../../base/wording.ts";
import { type Conclusion, type Difference, type PairedDifference, pairedDifference } from "../statistics/difference.ts";
import { armCosts, isMode } from "./figures.ts";
import type { RunReport } from "./report.ts";
import { confidenceText, percent, points } from "./shares.ts";

export { confidenceText, percent, points };

const CONCLUSION_WORDS: Record<Conclusion, string> = {
  better: "better",
  worse: "worse",
  "within-noise": "within noise",
  "too-few": "too few tasks",
};

/** The interval leaves out zero, so "within noise" beside it would read as a mistake. */
export const tooFewDiffer = ({ verdict, restsOnCount, interval }: Difference): boolean =>
  verdict === "within-noise" && restsOnCount && interval !== null;

export function conclusionText(difference: Difference): string {
  return tooFewDiffer(difference) ? "too few tasks differ" : CONCLUSION_WORDS[difference.verdict];
}

export function unpricedCaution(arms: Cost[]): string | false {
  if (arms.some(({ assumedUsd }) => assumedUsd))
    return "Some calls have no known cost. Those with a limit count as the most that they can have cost, so the costs shown are partly assumed.";
  return arms.some((arm) => arm.unpricedCalls > 0) && "Some calls have no price, so the costs shown are lower bounds.";
}

export function intervalText({ interval }: Difference): string {
  return interval ? `${points(interval.low)} to ${points(interval.high)}` : "-";
}

function costClause({ extraUsd }: PairedDifference): string {
  if (extraUsd === null) return "Its extra cost is unknown, since some calls have no price.";
  if (extraUsd === 0) return "It costs the same.";
  return `It costs ${dollars(Math.abs(extraUsd))} ${extraUsd > 0 ? "more" : "less"} a task.`;
}

/** Why a verdict does not follow from the interval beside it. "Too few tasks" says so itself. */
export function countNote({ restsOnCount, verdict, minTasks, pairs }: Difference): string | false {
  if (!restsOnCount || verdict === "too-few") return false;
  const rule = `The verdict rests on the rule that at least ${minTasks} tasks must differ`;
  if (verdict === "within-noise") return `${rule}, not on an interval.`;
  return `${rule}: all ${pairs} differ by the same amount, so there is no interval.`;
}

export function finding(arm: string, against: string, difference: PairedDifference): string {
  const { pairs, mean, verdict, wins, losses, minTasks } = difference;
  if (pairs === 0) return `${arm} and ${against} have no graded task in common.`;
  const gap = `${points(mean)} points on ${counted(pairs, "task")}`;
  const differing = wins + losses < minTasks ? `, of which ${wins + losses} came out differently` : "";
  const claim: Record<Conclusion, string> = {
    better: `${arm} beats ${against} by more than noise: ${gap}.`,
    worse: `${arm} loses to ${against} by more than noise: ${gap}.`,
    "within-noise": tooFewDiffer(difference)
      ? `Too few tasks differ to tell ${arm} from ${against}: ${gap}${differing}.`
      : `${arm} is within noise of ${against}: ${gap}${differing}.`,
    "too-few": `Too few tasks to tell ${arm} from ${against}: ${gap}, and it takes at least ${minTasks}.`,
  };
  return [claim[verdict], countNote(difference), costClause(difference)].filter(Boolean).join(" ");
}

function sameProcedureNote({ k, tasks }: RunReport): string | false {
  if (k !== 1) return false;
  const { mean, pairs } = pairedDifference(tasks.map(({ arms }) => [arms.sequential, arms.parallel]));
  const gap = `${points(Math.abs(mean ?? 0)).replace("+", "")} points on ${counted(pairs, "task")}`;
  return pairs > 0 && `At k = 1 the two modes are one procedure, so their gap of ${gap} shows the size of noise.`;
}

function otherRubricsNote({ benchmark, rubricsFrom }: RunReport): string | false {
  if (!benchmark || !rubricsFrom || benchmark.revision === rubricsFrom.revision) return false;
  return `The judge read rubrics from ${benchmarkText(rubricsFrom)}, and the tasks ran on ${benchmarkText(benchmark)}.`;
}

/** What a reader must know before trusting the figures. */
export function cautions(report: RunReport): string[] {
  const { arms, stale, ungraded, tasks } = report;
  const shorthanded = arms.filter(({ name }) => tasks.some((task) => task.arms[name]?.failedRollouts));
  const fellBack = sum(arms.map((arm) => arm.fellBack));
  const unselected = sum(arms.map((arm) => arm.selectionFallbacks));
  const lacksControl = arms.some(({ name }) => isMode(name)) && !arms.some(({ name }) => name === "best-of-n");
  return [
    ungraded.length > 0 &&
      `Ungraded: ${counted(ungraded.length, "result")}, left out of the scores. A difference uses only tasks graded in both arms. "harness2 judge" grades what is finished.`,
    stale.length > 0 &&
      `Stale: ${counted(stale.length, "task")} kept by --keep-stale, and counted though made from earlier prompts or lessons.`,
    shorthanded.length > 0 &&
      `Outages cost some rollouts of ${shorthanded.map(({ name }) => name).join(", ")}, so the arms did not all have the rollouts planned.`,
    fellBack > 0 && `${counted(fellBack, "stage")} fell back to the inherited harness, and tested no edit.`,
    unselected > 0 && `${counted(unselected, "selection")} fell back to a default, with no choice by the selector.`,
    unpricedCaution(armCosts(report)),
    lacksControl &&
      "With no best-of-n arm, a gain may come from more rollouts alone. Run with --control best-of-n to find out.",
    otherRubricsNote(report),
    sameProcedureNote(report),
  ].filter((line) => line !== false);
}
