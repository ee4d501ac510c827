import type { Status } from "../../client/index.ts";
import type { RunSummary } from "../../projections/refine/summary.ts";
import { summaryLines } from "./summary.ts";

/** How a run of any method stands. The statistics are loaded only for one that has them. */
export async function standingLines(
  summary: RunSummary & Pick<Status, "evaluation" | "learning">,
  results: string,
): Promise<string[]> {
  if (summary.learning) return (await import("./learning.ts")).learningLines(summary.learning, results);
  if (summary.evaluation) return (await import("./evaluation.ts")).evaluationLines(summary.evaluation, results);
  return summaryLines(summary, results);
}
