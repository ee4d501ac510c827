import { type Arm, CONTROL, type Mode, type Role } from "../../events/refine/terms.ts";
import type { PassInputs } from "../../events/task-events.ts";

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

export function armsOf({ modes, control }: Pick<PassInputs, "modes" | "control">): Arm[] {
  return control ? [...modes, CONTROL] : modes;
}

/** The calls of a pass in which nothing is repaired and nothing fails. */
export function plannedCalls(
  inputs: Pick<PassInputs, "k" | "modes" | "control" | "pool" | "library">,
): Record<Role, number> {
  const { k, pool, library } = inputs;
  const modes = inputs.modes.length;
  const controls = inputs.control ? 1 : 0;
  return {
    solver: k + 3 * k * (modes + controls),
    proposer: 2 * k * modes,
    composer: k * modes,
    selector: (k === 1 && pool === "finals" ? 0 : modes) + controls,
    reflector: library ? modes : 0,
  };
}
