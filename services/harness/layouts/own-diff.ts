import type { Files } from "../../base/blobs/folder.ts";
import { originOf } from "../origin.ts";
import { skillFolder } from "../surface.ts";
import { forProject } from "./for-project.ts";
import { lasting, testedTriggers } from "./lasting.ts";
import { placeOf } from "./places.ts";
import { diffOf } from "./plan-changes.ts";

const PATH = /(?<![\p{L}\p{N}_./-])(?:context\/harness\/)?([\p{L}\p{N}_./-]*[\p{L}\p{N}_])/gu;

/** An editor knows only the portable paths, and the owner only those of the diff. */
export function withOwnPaths(text: string, base: Files, changed: Files): string {
  const origin = originOf(base);
  const files = [...base.keys(), ...changed.keys()];
  const known = new Set([...files, ...files.flatMap((path) => skillFolder(path)?.slice(0, -1) ?? [])]);
  return text.replace(PATH, (word, path) => (!known.has(path) ? word : origin ? placeOf(origin, path) : path));
}

/** The change to a harness by the paths that its owner knows, as `apply` would make it in the folder that it was read from. */
export function ownDiff(base: Files, changed: Files): string {
  const layout = originOf(base)?.layout ?? "portable";
  const triggers = testedTriggers(changed, layout);
  const [before, after] = [base, changed].map((harness) => forProject(lasting(harness, base, triggers), layout, base));
  const paths = new Set([before, after].flatMap((laid) => [...(laid?.keys() ?? [])]));
  return diffOf([...paths].map((path) => ({ path, before: before?.get(path)?.bytes, after: after?.get(path)?.bytes })));
}
