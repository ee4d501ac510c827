import type { Mode } from "../../events/refine/terms.ts";

function numbered(prefix: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);
}

export function baseLabels(k: number): string[] {
  return numbered("base", k);
}

/** The control has as many rollouts as a mode. The k bases are the first of them. */
export function controlLabels(k: number): string[] {
  return baseLabels(4 * k);
}

export function isBaseLabel(label: string): boolean {
  return label.startsWith("base");
}

/** Parallel mode is one round, k wide. Sequential mode is k rounds, one wide. */
export interface Round {
  invariant: string[];
  domain: string[];
  compositions: string[];
}

export function roundsOf(mode: Mode, k: number): Round[] {
  if (mode === "parallel") {
    return [{ invariant: numbered("inv", k), domain: numbered("dom", k), compositions: numbered("agg", k) }];
  }
  return numbered("", k).map((t) => ({ invariant: [`inv${t}`], domain: [`dom${t}`], compositions: [`c${t}`] }));
}

/** In the order of the plan, which unlike the order of finishing is the same on every run. */
export function stageLabels(rounds: Round[]): string[] {
  return rounds.flatMap(({ invariant, domain, compositions }) => [...invariant, ...domain, ...compositions]);
}
