import type { Files } from "../../base/blobs/folder.ts";
import { originOf } from "../origin.ts";
import { forProject } from "./for-project.ts";
import { lasting } from "./lasting.ts";
import { diffOf } from "./plan-changes.ts";

/** The change to a harness by the paths that its owner knows, as `apply` would make it in the folder that it was read from. */
export function ownDiff(base: Files, changed: Files): string {
  const layout = originOf(base)?.layout ?? "portable";
  const [before, after] = [base, changed].map((harness) => forProject(lasting(harness, base, ""), layout, base));
  const paths = new Set([before, after].flatMap((laid) => [...(laid?.keys() ?? [])]));
  return diffOf([...paths].map((path) => ({ path, before: before?.get(path)?.bytes, after: after?.get(path)?.bytes })));
}
