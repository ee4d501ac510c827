export const SUBSETS = ["office", "web", "code"] as const;
export type Subset = (typeof SUBSETS)[number];

/** The name of a subset's archive, and of the folder in it. */
export function datasetName(subset: Subset): string {
  return `wb-bench-${subset}-v1.0`;
}
