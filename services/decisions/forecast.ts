// What calls that are not made yet will cost, and on what that rests.

import type { AgentSettings, Price } from "../../events/agent.ts";
import type { WorkRole } from "../../events/role.ts";
import { sum } from "../base/lists.ts";
import { usdAt } from "../base/rates.ts";
import type { RunRecord } from "../projections/run-record.ts";
import { roundUsd } from "../projections/spend.ts";

/** The range of a call's cost leaves out this share of the earlier calls at each end. */
const TAIL_SHARE = 0.2;
/** An agent sends its whole conversation on every turn, so most of its input was sent before. */
const ASSUMED_CACHED_SHARE = 0.8;

export interface Range {
  min: number;
  max: number;
}

export interface AssumedTokens {
  input: Range;
  output: Range;
  cachedShare: number;
}

const thousands = (input: [number, number], output: [number, number]): AssumedTokens => ({
  input: { min: input[0] * 1000, max: input[1] * 1000 },
  output: { min: output[0] * 1000, max: output[1] * 1000 },
  cachedShare: ASSUMED_CACHED_SHARE,
});

/** Over all the turns of one call, from a small task to a large one. These are guesses, and no measurement. */
export const ASSUMED_TOKENS: Record<WorkRole, AssumedTokens> = {
  solver: thousands([20, 1_000], [1, 30]),
  proposer: thousands([40, 1_000], [2, 20]),
  composer: thousands([40, 1_000], [2, 20]),
  selector: thousands([10, 300], [1, 6]),
  reflector: thousands([30, 600], [1, 8]),
  judge: thousands([2, 50], [0.2, 2]),
};

/** What one role's calls are expected to cost. */
export interface Basis {
  role: WorkRole;
  calls: Range;
  /** Null when there is neither an earlier call nor a price to go by. */
  usdPerCall: Range | null;
  from: "this run" | "earlier runs" | "assumed tokens" | "nothing";
  /** How many earlier calls it rests on. */
  samples: number;
  tokens?: AssumedTokens;
  /** The rates that the assumed tokens are priced at. */
  price?: Price;
}

/** Calls that are yet to be made. `tokens` is for a caller that knows more of their size than the role says. */
export interface Demand {
  role: WorkRole;
  calls: Range;
  agent: AgentSettings;
  tokens?: AssumedTokens;
}

/** What each of a role's calls cost in this home's other runs with the same agent. */
export type CostsElsewhere = (role: WorkRole, agent: AgentSettings) => Promise<number[]>;

/** What each of a role's finished calls cost, retries included. Where a cost was assumed, the budget counted that too. */
export function costsIn({ tasks }: RunRecord, role: WorkRole): number[] {
  const costs: number[] = [];
  for (const { results } of tasks.values()) {
    for (const { role: its, outcome, cost, limits } of results.values()) {
      // A task's own check has a limit of 0, and says nothing of the role's agent.
      const isTelling = its === role && outcome?.kind !== "failed" && limits?.maxUsd !== 0;
      if (isTelling && (cost.usd > 0 || cost.unpricedCalls === 0)) costs.push(cost.usd);
    }
  }
  return costs;
}

/** The middle of the costs. It always holds their mean, which a few dear calls can lift above the rest. */
function rangeOfCosts(costs: number[]): Range {
  const sorted = costs.toSorted((a, b) => a - b);
  const mean = sum(sorted) / sorted.length;
  const tail = Math.floor(sorted.length * TAIL_SHARE);
  return { min: Math.min(sorted[tail] ?? mean, mean), max: Math.max(sorted.at(-1 - tail) ?? mean, mean) };
}

function rangeOfTokens(
  { input, output, cachedShare }: AssumedTokens,
  price: Price,
  maxUsd = Number.POSITIVE_INFINITY,
): Range {
  const usd = (end: keyof Range) => {
    const cacheRead = input[end] * cachedShare;
    const cacheWrite = price.cacheWrite === undefined ? 0 : input[end] - cacheRead;
    return Math.min(usdAt(price, { input: input[end], output: output[end], cacheRead, cacheWrite }), maxUsd);
  };
  return { min: usd("min"), max: usd("max") };
}

/** One figure for a call of which nothing is known. The assumed range spans factors, so this is its geometric middle. */
export function typicalUsd(role: WorkRole, price: Price | undefined): number {
  const { min, max } = price ? rangeOfTokens(ASSUMED_TOKENS[role], price) : { min: 0, max: 0 };
  return Math.sqrt(min * max);
}

/** Goes by this run's calls, else by earlier runs', else by assumed tokens at the agent's price. */
export async function basisOf(
  { role, calls, agent, tokens = ASSUMED_TOKENS[role] }: Demand,
  ownCosts: number[],
  elsewhere?: CostsElsewhere,
): Promise<Basis> {
  const costs = ownCosts.length > 0 ? ownCosts : ((await elsewhere?.(role, agent)) ?? []);
  const common = { role, calls, samples: costs.length };
  if (costs.length > 0) {
    return { ...common, usdPerCall: rangeOfCosts(costs), from: costs === ownCosts ? "this run" : "earlier runs" };
  }
  const { price, maxUsd } = agent;
  if (!price) return { ...common, usdPerCall: null, from: "nothing" };

  return { ...common, usdPerCall: rangeOfTokens(tokens, price, maxUsd), from: "assumed tokens", tokens, price };
}

export function rangeOfSums(termsAt: (end: keyof Range) => number[]): Range {
  return { min: roundUsd(sum(termsAt("min"))), max: roundUsd(sum(termsAt("max"))) };
}

export function totalOf(ranges: Range[]): Range {
  return rangeOfSums((end) => ranges.map((range) => range[end]));
}

/** Null if any role that may be called has no forecast. */
export function usdOf(bases: Pick<Basis, "calls" | "usdPerCall">[]): Range | null {
  if (bases.some(({ calls, usdPerCall }) => calls.max > 0 && !usdPerCall)) return null;
  return rangeOfSums((end) => bases.map(({ calls, usdPerCall }) => calls[end] * (usdPerCall?.[end] ?? 0)));
}
