import type { Tally } from "../../events/agent.ts";
import { dollars } from "../../events/dollars.ts";
import { counted } from "./wording.ts";

export { dollars };

/** What a result cost, reused calls included. */
export interface Cost extends Pick<Tally, "usd" | "unpricedCalls"> {
  /** The part of `usd` that is not measured, where there is one. */
  assumedUsd?: number;
}

export function costIn({ usd, unpricedCalls, assumedUsd }: Cost): Cost {
  return { usd, unpricedCalls, ...(assumedUsd ? { assumedUsd } : {}) };
}

export function costText({ usd, unpricedCalls, assumedUsd = 0 }: Cost): string {
  if (unpricedCalls === 0) return dollars(usd);
  if (assumedUsd > 0)
    return `${dollars(usd)} (${dollars(assumedUsd) === dollars(usd) ? "" : `${dollars(assumedUsd)} `}assumed)`;
  return usd === 0 ? "unknown cost" : `${dollars(usd)} (${unpricedCalls} unpriced)`;
}

/** Why a total is not simply what was measured. */
export function assumptionText({ assumedUsd = 0, unpricedCalls }: Cost): string | undefined {
  if (unpricedCalls === 0) return undefined;
  const calls = `${counted(unpricedCalls, "call")} had no price, reported no usage or lost a request`;
  const counting =
    assumedUsd > 0
      ? `${dollars(assumedUsd)} of the total is assumed, the most that this can have cost`
      : "that cost is not in the total";
  return `${calls}: ${counting}.`;
}

export function spendText({
  usd,
  calls,
  unpricedCalls,
  assumedUsd,
  budgetUsd,
}: Tally & { budgetUsd: number | null }): string {
  const budget = budgetUsd === null ? "" : ` of ${dollars(budgetUsd)}`;
  const assumed = assumedUsd > 0 ? `, counted as ${dollars(assumedUsd)}` : "";
  const unpriced = unpricedCalls > 0 ? ` (${unpricedCalls} of unknown cost${assumed})` : "";
  return `${dollars(usd)}${budget} in ${counted(calls, "call")}${unpriced}`;
}
