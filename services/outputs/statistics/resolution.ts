// What a comparison could have shown. A verdict needs an interval clear of zero, and enough tasks that differ.

import { sum } from "../../base/lists.ts";
import { TIE_WIDTH, varianceOf } from "./bootstrap.ts";
import { leastThat, normalQuantile, studentFactor, tailOf } from "./chance.ts";
import { minTasksAt } from "./difference.ts";

const POWER = 0.8;
const FIVE_POINTS = 0.05;
const MAX_TASKS_SUGGESTED = 1_000_000;

/** A plan knows no results, so it assumes pass-or-fail tasks whose pass rates follow Beta(0.8, 0.8). */
const PASS_RATE_SHAPE = 0.8;
/** The share of pairs that a side wins in both orders, with a selector that is right 70% of the time and favours A. */
const DECIDED_PAIRS = 0.5;

export interface Resolution {
  /** The true difference, from 0 to 1, that would be shown four times in five. Null when none would. */
  detectable: number | null;
  /** About how many such tasks would show a difference of 0.05. Null when no task gives their noise. */
  tasksForFivePoints: number | null;
}

interface Noise {
  /** Of one task's gap. */
  variance: number;
  /** The share of tasks that do not tie. */
  differing: number;
}

export function resolutionOf(gaps: number[], confidence: number): Resolution {
  if (gaps.length < 2) return { detectable: null, tasksForFivePoints: null };
  const variance = varianceOf(gaps);
  // Equal gaps show no noise, whatever their size.
  const differing = Math.sqrt(variance) < TIE_WIDTH ? [] : gaps.filter((gap) => Math.abs(gap) > TIE_WIDTH);
  return resolutionIn({ variance, differing: differing.length / gaps.length }, gaps.length, confidence);
}

export interface PlannedComparison {
  tasks: number;
  repeats: number;
  confidence: number;
  by: "grades" | "selector";
}

/** In the units of the result's difference: by selector, that is the share of pairs won less the share lost. */
export function expectedResolution({ tasks, repeats, confidence, by }: PlannedComparison): Resolution {
  const decided = by === "grades" ? PASS_RATE_SHAPE / (2 * PASS_RATE_SHAPE + 1) : DECIDED_PAIRS;
  // A task differs at least as often as one of its pairs does.
  return resolutionIn({ variance: decided / repeats, differing: decided }, tasks, confidence);
}

function resolutionIn({ variance, differing }: Noise, tasks: number, confidence: number): Resolution {
  const minTasks = minTasksAt(confidence);
  const quantiles = [1 - tailOf(confidence), POWER].map(normalQuantile);
  function detectableWith(count: number): number {
    const errors = sum(quantiles.map((quantile) => quantile * studentFactor(quantile, count - 1)));
    const needed = leastThat((share) => chanceOfAtLeast(minTasks, count, share) >= POWER, 0, 1);
    // Tasks that tie are steady, so a difference would have to turn some of them from fail to pass.
    const toTurn = needed > differing ? (needed - differing) / (1 - differing) : 0;
    return Math.max(errors * Math.sqrt(variance / count), toTurn);
  }
  const showsFivePoints = (count: number) => detectableWith(Math.floor(count)) <= FIVE_POINTS;
  const detectable = tasks < minTasks ? null : detectableWith(tasks);
  return {
    detectable: detectable !== null && detectable <= 1 ? detectable : null,
    tasksForFivePoints: Math.floor(leastThat(showsFivePoints, minTasks, MAX_TASKS_SUGGESTED)),
  };
}

/** The binomial distribution's upper tail. */
function chanceOfAtLeast(wanted: number, count: number, share: number): number {
  let [ways, fewer] = [1, 0];
  for (let hits = 0; hits < wanted; hits++) {
    fewer += ways * share ** hits * (1 - share) ** (count - hits);
    ways *= (count - hits) / (hits + 1);
  }
  return 1 - fewer;
}
