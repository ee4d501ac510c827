import type { Status } from "../../client/index.ts";
import type { RunSummary } from "../../projections/refine/summary.ts";
import { benchmarkLines, summaryLines } from "./summary.ts";

/** How a run of any method stands. The statistics are loaded only for one that has them. */
export async function standingLines(
  summary: RunSummary & Pick<Status, "evaluation" | "learning">,
  results: string,
): Promise<string[]> {
  const { learning, evaluation } = summary;
  const lines = learning
    ? (await import("./learning.ts")).learningLines(learning, results)
    : evaluation && (await import("./evaluation.ts")).evaluationLines(evaluation, results);
  return lines ? [...lines, ...benchmarkLines(summary)] : summaryLines(summary, results);
}
