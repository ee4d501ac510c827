import type { TaskSettings } from "../settings/settings.ts";
import { benchmarkSource } from "./benchmarks/benchmark.ts";
import { JOBBENCH } from "./benchmarks/jobbench.ts";
import { lab } from "./benchmarks/lab.ts";
import { folderSource } from "./folder-source.ts";
import type { TaskSource } from "./task-source.ts";

/** Reads nothing until the source is first asked. */
export function sourceOf({ bench, tasks, twoLevel, deliverable }: TaskSettings): TaskSource {
  if (bench === undefined) return folderSource(tasks, deliverable);
  return benchmarkSource(bench === "lab" ? lab(twoLevel) : JOBBENCH, tasks);
}
