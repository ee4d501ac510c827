import type { AgentSettings } from "../../../events/agent.ts";

export const BENCH_NAMES = ["lab", "jb"] as const;
export type BenchName = (typeof BENCH_NAMES)[number];

/** What `--bench` takes. Harbor is a format, with nothing to set up. */
export const LAYOUT_NAMES = [...BENCH_NAMES, "harbor"] as const;
export type LayoutName = (typeof LAYOUT_NAMES)[number];

/** Where `setup` puts a benchmark, from the project's folder. */
export function benchFolder(bench: BenchName): string {
  return `benchmarks/${bench}`;
}

/** The limits under which the method's authors ran their solvers. */
export function solverSeconds(bench: BenchName, kind: AgentSettings["kind"]): number {
  return bench === "jb" && kind !== "codex" ? 2400 : 3600;
}
