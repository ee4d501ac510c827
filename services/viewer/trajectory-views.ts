import { LRUCache } from "lru-cache";
import type { Digest } from "../../events/digest.ts";
import { type Step, withTexts } from "../../events/trajectory.ts";
import type { BlobReader } from "../base/blobs/blobs.ts";
import { startOf } from "../base/wording.ts";
import { linesOf, parseStep } from "../roles/evidence/trajectory-text.ts";
import { type Page, placeOf } from "./paging.ts";

const STEPS_PER_PAGE = 50;
const MAX_PREVIEW_CHARS = 3_000;
const MAX_OPENED_CHARS = 200_000;
const MAX_KEPT_LENGTHS = 1_000;

export interface ShownStep {
  /** From 1. */
  number: number;
  step: Step;
  cut: boolean;
}

/** Steps by digest, so that only the first look at a trajectory reads to its end. */
const lengths = new LRUCache<Digest, number>({ max: MAX_KEPT_LENGTHS });

function shown(line: string, number: number, maxChars: number): ShownStep {
  let cut = false;
  const step = withTexts(parseStep(line) ?? { type: "output", text: line }, (text) => {
    cut ||= text.length > maxChars;
    // A slice would keep the whole line alive.
    return structuredClone(startOf(text, maxChars));
  });
  return { number, step, cut };
}

/** Streams past the other steps, holding one at a time. */
async function stepsBetween(blobs: BlobReader, digest: Digest, start: number, end: number, maxChars: number) {
  const steps: ShownStep[] = [];
  let count = 0;
  for await (const lines of linesOf(blobs.read(digest))) {
    for (const line of lines) {
      if (line !== "" && ++count > start && count <= end) steps.push(shown(line, count, maxChars));
    }
    if (count >= end && lengths.has(digest)) return steps;
  }
  lengths.set(digest, count);
  return steps;
}

export async function trajectory(blobs: BlobReader, digest: Digest, wanted: number): Promise<Page<ShownStep>> {
  if (!lengths.has(digest)) await stepsBetween(blobs, digest, 0, 0, 0);
  const { start, end, ...place } = placeOf(lengths.get(digest) ?? 0, wanted, STEPS_PER_PAGE);
  return { ...place, items: await stepsBetween(blobs, digest, start, end, MAX_PREVIEW_CHARS) };
}

export async function step(blobs: BlobReader, digest: Digest, number: number): Promise<ShownStep | null> {
  return (await stepsBetween(blobs, digest, number - 1, number, MAX_OPENED_CHARS))[0] ?? null;
}
