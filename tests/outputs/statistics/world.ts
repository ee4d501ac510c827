// A simulated comparison, judged by the product's own statistics.
import { createHash } from "node:crypto";
import { signOfPair } from "../../../machines/compare/pairs.ts";
import { sum } from "../../../services/base/lists.ts";
import { leastThat } from "../../../services/outputs/statistics/chance.ts";
import { differenceOf } from "../../../services/outputs/statistics/difference.ts";
import { resolutionOf } from "../../../services/outputs/statistics/resolution.ts";
import { gotWorse, gotWorseByPairs } from "../../../services/outputs/statistics/worse-gate.ts";

const PASS_RATE_SHAPE = 0.8;
const CALIBRATION_TASKS = 20_000;
const MAX_SHIFT = 20;
/** How often the selector says A. It is right 80% of the time when A is better and 60% when B is, so 70% in all. */
const SAYS_A = { aIsBetter: 0.8, bIsBetter: 0.4, equal: 0.6 };

type Random = () => number;

export function uniform(seed: string): Random {
  let state = createHash("sha256").update(seed).digest().readUInt32BE() % 2147483646 || 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Jöhnk's way to draw from a beta distribution. It keeps three tries in five. */
export function passRate(random: Random): number {
  const [x, y] = [random() ** (1 / PASS_RATE_SHAPE), random() ** (1 / PASS_RATE_SHAPE)];
  return x + y <= 1 ? x / (x + y) : passRate(random);
}

export const shifted = (rate: number, shift: number) => rate / (rate + (1 - rate) * Math.exp(-shift));
const average = (values: number[]) => sum(values) / values.length;

/** The shift in log-odds that moves the mean pass rate by `gain`. */
export function shiftFor(gain: number): number {
  if (gain === 0) return 0;
  const random = uniform("calibration");
  const rates = Array.from({ length: CALIBRATION_TASKS }, () => passRate(random));
  return leastThat((shift) => average(rates.map((rate) => shifted(rate, shift) - rate)) >= gain, -MAX_SHIFT, MAX_SHIFT);
}

export function choice(a: number, b: number, random: Random): string {
  return random() < (a > b ? SAYS_A.aIsBetter : a < b ? SAYS_A.bIsBetter : SAYS_A.equal) ? "A" : "B";
}

/** What a gain in pass rate comes to in pairs won less pairs lost, with this selector. */
export const PAIRS_PER_POINT = SAYS_A.aIsBetter - SAYS_A.bIsBetter;

export interface World {
  tasks: number;
  repeats: number;
  /** In the mean pass rate. */
  gain: number;
  by: "grades" | "selector";
  confidence: number;
}

function trial({ tasks, repeats, by, confidence }: World, shift: number, random: Random) {
  const rollouts = (rate: number) => Array.from({ length: repeats }, () => Number(random() < rate));
  const scores = Array.from({ length: tasks }, () => {
    const rate = passRate(random);
    return { candidate: rollouts(shifted(rate, shift)), baseline: rollouts(rate) };
  });
  if (by === "grades") {
    const gaps = scores.map(({ candidate, baseline }) => average(candidate) - average(baseline));
    return { gaps, gate: () => gotWorse(scores, confidence) };
  }
  const signOf = (own: number, other: number) => signOfPair(choice(own, other, random), choice(other, own, random));
  const signs = scores.map(({ candidate, baseline }) => candidate.map((own, repeat) => signOf(own, baseline[repeat])));
  return { gaps: signs.map(average), gate: () => gotWorseByPairs(signs, confidence) };
}

/** Each figure is worked out when it is asked for, over the same trials. The world itself is the seed. */
export function simulate(world: World, trials: number) {
  const { tasks, repeats, gain, by, confidence } = world;
  const random = uniform([tasks, repeats, gain, by, confidence].join());
  const shift = shiftFor(gain);
  const all = Array.from({ length: trials }, () => trial(world, shift, random));
  const shareWhere = (holds: (each: (typeof all)[number]) => boolean) => all.filter(holds).length / trials;
  return {
    saidBetter: () => shareWhere(({ gaps }) => differenceOf(gaps, confidence).verdict === "better"),
    failedGate: () => shareWhere(({ gate }) => gate().failed),
    meanDetectable: () => average(all.map(({ gaps }) => resolutionOf(gaps, confidence).detectable ?? 1)),
  };
}
