// A lesson's reader has another task, and of this one only the entry.

import type { Digest } from "../../../events/digest.ts";
import type { ReflectorBrief } from "../../../events/roles/briefs.ts";
import { isWithin } from "../../base/paths.ts";
import { isSurfaceFile, isSurfaceFolder } from "../../harness/surface.ts";

const LEADING_PATH = /^[\s*`-]*(?![\s*`-])(?:(?:context\/)?(?:pool\/[\w-]+\/)?harness\/)?([\w./-]+)[*`]*(?=:| -| \()/;

/** Such a reader has rollouts of its own under the same labels, so each label gives way to what it stood for. */
export function withoutLabels(text: string, { bases, pool, harness: adopted, baseHarness }: ReflectorBrief): string {
  const dropped = [...new Set(pool.map(({ harness }) => harness))].filter(
    (harness) => harness !== adopted && harness !== baseHarness,
  );
  const nameOf = (harness: Digest) =>
    harness === baseHarness
      ? "the unedited harness"
      : harness === adopted
        ? "the adopted harness"
        : `dropped harness ${dropped.indexOf(harness) + 1}`;
  const rollouts = [...bases.map(({ label }) => ({ label, harness: baseHarness })), ...pool];
  const meanings = new Map(rollouts.map(({ label, harness }) => [label, `[a rollout of ${nameOf(harness)}]`]));
  return text.replace(/(?<![\w/.-])`?([a-z]+\d+)\b`?(?![/-])/g, (found, label: string) => meanings.get(label) ?? found);
}

/** Marks each verdict on a file that the entry's harness does not hold, so that nobody looks for it. */
export function withAbsencesMarked(edits: string, held: string[]): string {
  const isAbsent = (path: string) =>
    (isSurfaceFile(path) || isSurfaceFolder(path)) && !held.some((file) => isWithin(file, path));
  return edits.replace(/^.+$/gm, (line) => {
    const path = LEADING_PATH.exec(line)?.[1];
    return path && isAbsent(path) ? `${line} [This file is not in the adopted harness.]` : line;
  });
}
