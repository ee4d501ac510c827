import { grouped } from "../../base/lists.ts";
import { dollars } from "../../base/money.ts";
import { counted, figure } from "../../base/wording.ts";
import type { Basis, Range } from "../../decisions/forecast.ts";
import { table } from "./table.ts";

export function span({ min, max }: Range, format: (value: number) => string): string {
  return format(min) === format(max) ? format(max) : `${format(min)} to ${format(max)}`;
}

export function aboutUsd(usd: Range | null): string {
  return usd ? `about ${span(usd, dollars)}` : "an unknown sum";
}

function groundsOf({ from, samples, tokens, price }: Basis): string {
  if (from === "nothing") return "no price, and no earlier call that reported its cost";
  if (!tokens || !price)
    return `${counted(samples, "call")} of ${from === "this run" ? from : "earlier runs with this agent"}`;

  return `assumed ${span(tokens.input, figure)} tokens in (${Math.round(tokens.cachedShare * 100)}% cached) and ${span(tokens.output, figure)} out`;
}

const ratesOf = ({ price }: Basis) =>
  price ? `$${price.input} in and $${price.output} out a million tokens, from ${price.source ?? "your prices"}` : "";

/** A line for each different price that an assumption was worked out at. */
function rateLines(bases: Basis[]): string[] {
  const groups = grouped(bases.filter(ratesOf), ratesOf);
  const whose = (group: Basis[]) => (groups.length > 1 ? ` for the ${group.map(({ role }) => role).join(", ")}` : "");
  return groups.map(([rates, group]) => `Rates${whose(group)}: ${rates}`);
}

export function basisLines(bases: Basis[]): string[] {
  const rows = bases.map((basis) => [
    basis.role,
    span(basis.calls, figure),
    basis.usdPerCall ? span(basis.usdPerCall, dollars) : "unknown",
    groundsOf(basis),
  ]);
  const caveat = "Assumed tokens are guesses for one whole call. Once calls have been made, their costs take over.";
  return [
    ...table([["ROLE", "CALLS", "EACH", "BASIS"], ...rows]),
    ...rateLines(bases),
    ...(bases.some(({ tokens }) => tokens) ? [caveat] : []),
  ];
}
