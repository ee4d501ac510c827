// The verdict of a comparison, and its tasks in the order of their differences.
import { oneLine } from "../base/wording.ts";
import type { EvalResult, EvalTask } from "../outputs/eval/eval-result.ts";
import { remarkSections, sidesSection } from "../outputs/eval/sections.ts";
import { evidence, gapSentence, gateSentences, headline, isUnderWay, nextSteps } from "../outputs/eval/wording.ts";
import { isFilled } from "../outputs/report/sections.ts";
import { TIE_WIDTH } from "../outputs/statistics/bootstrap.ts";
import { comparisonAt } from "./comparisons.ts";
import { pageOf } from "./paging.ts";
import type { WatchedRun } from "./watched-run.ts";

const TASKS_PER_PAGE = 50;
const MAX_CAUSE_CHARS = 300;
/** A plot has at most twice this many heights, however many tasks there are. */
const PLOT_STEPS = 500;

export const ENDINGS = ["won", "tied", "lost", "left-out"] as const;
type Ending = (typeof ENDINGS)[number];

/** With no baseline a task has only its score. */
const heightOf = ({ difference, candidate }: EvalTask) => difference ?? candidate;

function endingOf({ leftOut, difference }: EvalTask): Ending | undefined {
  if (difference === null) return leftOut === null ? undefined : "left-out";
  return Math.abs(difference) <= TIE_WIDTH ? "tied" : difference > 0 ? "won" : "lost";
}

/** The worst first, and last those left out. A lead in an unfinished eval is not shown, so that nobody stops on it. */
function ranked({ status, tasks }: EvalResult): EvalTask[] {
  return status === "done" ? tasks.toSorted((a, b) => (heightOf(a) ?? 2) - (heightOf(b) ?? 2)) : [];
}

function plotOf(result: EvalResult) {
  const levels: { value: number; count: number }[] = [];
  for (const exact of ranked(result).flatMap((task) => heightOf(task) ?? [])) {
    const steps = Math.abs(exact) <= TIE_WIDTH ? 0 : Math.max(Math.round(Math.abs(exact) * PLOT_STEPS), 1);
    const [value, last] = [(Math.sign(exact) * steps) / PLOT_STEPS, levels.at(-1)];
    if (last?.value === value) last.count++;
    else levels.push({ value, count: 1 });
  }
  const { difference, arms, confidence } = result;
  return {
    levels,
    confidence,
    mean: difference?.mean ?? arms[0]?.score ?? null,
    interval: difference?.interval ?? null,
  };
}

/** A race has no verdict: it goes by the mean alone. */
function raceWords({ arms: [own, current], difference, confidence }: EvalResult, step: string) {
  return {
    verdict: null,
    headline: `The ${step}: ${own?.harness} against ${current?.harness}`,
    sentences: [
      ...(difference ? [gapSentence(difference, confidence)] : []),
      "A race goes by the mean alone, on training tasks. Only the test says whether a gain is more than noise.",
    ],
  };
}

export async function comparison(run: WatchedRun, at: number, launch?: number) {
  const { result, scope } = await comparisonAt(run, at, launch);
  const step = scope.pins.partOf?.step;
  const [isDone, isPresent] = [result.status === "done", at === run.seqAt()];
  const next = isPresent && !step && !isUnderWay(result) ? nextSteps(result) : [];
  const words = {
    verdict: result.gate?.failed ? ("gate-failed" as const) : result.verdict,
    headline: headline(result),
    sentences: [...evidence(result), ...gateSentences(result), ...next],
  };
  const sections = [sidesSection(result, isPresent && !step ? { now: Date.now() } : {}), ...remarkSections(result)];
  return {
    ...(step && step !== "test" && isDone ? raceWords(result, step) : words),
    launch: scope.launch,
    isDone,
    by: result.by,
    isCompared: result.arms.length > 1,
    plot: plotOf(result),
    pageSize: TASKS_PER_PAGE,
    sections: isDone || isPresent ? sections.filter(isFilled) : [],
  };
}

type Wanted = { launch?: number; page: number; find?: string; only?: Ending };

/** With no filter, a task's place in this list is its place in the plot. */
export async function ranking(run: WatchedRun, at: number, { launch, page, find = "", only }: Wanted) {
  const { result, record } = await comparisonAt(run, at, launch);
  const words = find.trim().normalize().toLowerCase();
  const found = ranked(result).filter(
    (task) => task.id.toLowerCase().includes(words) && endingOf(task) === (only ?? endingOf(task)),
  );
  const { items, ...place } = pageOf(found, page, TASKS_PER_PAGE);
  const rows = items.map((task) => {
    const { id, candidate, baseline, difference, leftOut } = task;
    return {
      ...{ id, candidate, baseline, difference, ending: endingOf(task) },
      leftOut: leftOut && oneLine(leftOut, MAX_CAUSE_CHARS),
      broke: result.gate?.broke.includes(id) ?? false,
      pass: record.tasks.get(id)?.pass?.generation,
    };
  });
  return { ...place, items: rows };
}
