// Whether these very tasks got worse. If the sides are alike, it is chance which side each result fell to.

import { sum } from "../../base/lists.ts";
import { TIE_WIDTH } from "./bootstrap.ts";
import { isBelowTail, normalBelow, seededDraws } from "./chance.ts";
import { minTasksAt } from "./difference.ts";

/** With no more ways to deal the results than this, every one is counted. */
const SHUFFLES = 10_000;
/** The rest are each so small a part of the whole that their sum is normal, which keeps a long list quick. */
const MAX_SHUFFLED_DEALS = 200;

export interface GateResult {
  failed: boolean;
  /** How often sides that are alike would leave the candidate this far behind. */
  p: number;
}

/** Results of which the candidate got `size`. Each value is what it adds to the sum of the tasks' gaps. */
interface Deal {
  values: number[];
  size: number;
  observed: number;
  variance: number;
}

const ascending = (values: number[]) => [...values].sort((one, other) => one - other);

function dealOf(candidate: number[], baseline: number[]): Deal[] {
  if (candidate.length === 0 || baseline.length === 0) return [];
  const pool = ascending([...candidate, ...baseline]);
  if ((pool.at(-1) as number) - (pool[0] as number) < TIE_WIDTH) return [];
  const [size, count, centre] = [candidate.length, pool.length, sum(pool) / pool.length];
  const partOfGap = (score: number) => (score - centre) * (1 / size + 1 / baseline.length);
  const values = pool.map(partOfGap);
  const variance = (sum(values.map((value) => value ** 2)) * size * (count - size)) / (count * (count - 1));
  return [{ values, size, observed: sum(ascending(candidate).map(partOfGap)), variance }];
}

/** By each rollout's score, with the sides shuffled within each task. */
export function gotWorse(tasks: { candidate: number[]; baseline: number[] }[], confidence: number): GateResult {
  const deals = tasks.flatMap(({ candidate, baseline }) => dealOf(candidate, baseline));
  return resultOf(deals, confidence);
}

/** By each pair's sign, +1 where the candidate won. To swap a pair's sides flips its sign. */
export function gotWorseByPairs(tasks: number[][], confidence: number): GateResult {
  const deals = tasks.flatMap((signs) => signs.flatMap((sign) => dealOf([sign / signs.length], [0])));
  return resultOf(deals, confidence);
}

function resultOf(unordered: Deal[], confidence: number): GateResult {
  const deals = unordered.sort(widestFirst);
  const limit = sum(deals.map((deal) => deal.observed)) + TIE_WIDTH;
  const ways = deals.reduce((product, deal) => product * waysToDeal(deal), 1);
  const p = ways <= SHUFFLES ? countedChance(deals, limit) : shuffledChance(deals, limit);
  return { failed: isBelowTail(p, confidence), p };
}

/** A whole order, so that the draws do not depend on the order of the tasks. */
function widestFirst(one: Deal, other: Deal): number {
  const byShape = other.variance - one.variance || one.size - other.size || one.values.length - other.values.length;
  const byValues = () => one.values.map((value, index) => value - (other.values[index] as number)).find(Boolean);
  return byShape || byValues() || one.observed - other.observed;
}

function waysToDeal({ values, size }: Deal): number {
  let ways = 1;
  for (let taken = 0; taken < size; taken++) ways = (ways * (values.length - taken)) / (taken + 1);
  return ways;
}

/** The sum of every choice of `size` values. */
function sumsOf(values: number[], size: number): number[] {
  if (size === 0) return [0];
  return values
    .slice(0, values.length - size + 1)
    .flatMap((value, index) => sumsOf(values.slice(index + 1), size - 1).map((rest) => value + rest));
}

function countedChance(deals: Deal[], limit: number): number {
  const totals = deals
    .map(({ values, size }) => sumsOf(values, size))
    .reduce((earlier, sums) => earlier.flatMap((total) => sums.map((own) => total + own)), [0]);
  return totals.filter((total) => total <= limit).length / totals.length;
}

function shuffledChance(deals: Deal[], limit: number): number {
  const draw = seededDraws();
  const totals = new Float64Array(SHUFFLES);
  for (const { values, size } of deals.slice(0, MAX_SHUFFLED_DEALS)) {
    const deck = Float64Array.from(values);
    for (let shuffle = 0; shuffle < SHUFFLES; shuffle++) {
      let total = totals[shuffle] as number;
      for (let taken = 0; taken < size; taken++) {
        const place = taken + draw(deck.length - taken);
        const value = deck[place] as number;
        deck[place] = deck[taken] as number;
        deck[taken] = value;
        total += value;
      }
      totals[shuffle] = total;
    }
  }
  const restSpread = Math.sqrt(sum(deals.slice(MAX_SHUFFLED_DEALS).map((deal) => deal.variance)));
  const chanceAfter = (total: number) =>
    restSpread > 0 ? normalBelow((limit - total) / restSpread) : Number(total <= limit);
  // The real deal counts as one, so that sampling never makes the chance zero.
  return totals.reduce((hits, total) => hits + chanceAfter(total), 1) / (SHUFFLES + 1);
}

export interface GatePlan {
  failOn: "worse" | "not-better";
  by: "grades" | "selector";
  tasks: number;
  repeats: number;
  confidence: number;
}

/** False when the outcome is fixed: a `worse` gate that can never fail, or a `not-better` one that can never pass. */
export function gateCanFail({ failOn, by, tasks, repeats, confidence }: GatePlan): boolean {
  const enough = minTasksAt(confidence);
  if (tasks >= enough) return true;
  if (failOn === "not-better") return false;
  const every = (value: number) => Array<number>(repeats).fill(value);
  const allBroken =
    by === "grades"
      ? gotWorse(Array(tasks).fill({ candidate: every(0), baseline: every(1) }), confidence)
      : gotWorseByPairs(Array(tasks).fill(every(-1)), confidence);
  return allBroken.failed;
}
