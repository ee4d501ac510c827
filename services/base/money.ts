import type { Tally } from "../../events/agent.ts";
import { counted } from "./wording.ts";

/** A small sum keeps its digits, so that it never reads as free. */
export function dollars(usd: number): string {
  return usd > 0 && usd < 0.01 ? `$${usd.toLocaleString("en", { maximumSignificantDigits: 2 })}` : `$${usd.toFixed(2)}`;
}

export function costText({ usd, unpricedCalls }: { usd: number; unpricedCalls: number }): string {
  if (unpricedCalls === 0) return dollars(usd);
  return usd === 0 ? "unpriced" : `${dollars(usd)} (${unpricedCalls} unpriced)`;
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
