import type { TaskRules } from "../../events/task.ts";
import { benchmarkSource } from "./benchmarks/benchmark.ts";
import type { BenchName } from "./benchmarks/defaults.ts";
import { JOBBENCH } from "./benchmarks/jobbench.ts";
import { lab } from "./benchmarks/lab.ts";
import { folderSource } from "./folder-source.ts";
import type { TaskSource } from "./task-source.ts";

export interface TaskSettings {
  tasks: string;
  bench: BenchName | undefined;
  /** Keeps only the LAB tasks that lie directly in a practice area. */
  twoLevel: boolean;
  deliverable: TaskRules["deliverable"];
}

/** Reads nothing until the source is first asked. */
export function sourceOf({ bench, tasks, twoLevel, deliverable }: TaskSettings): TaskSource {
  if (bench === undefined) return folderSource(tasks, deliverable);
  return benchmarkSource(bench === "lab" ? lab(twoLevel) : JOBBENCH, tasks);
}
