// How much a judge would be sent, and how much of that a provider may have cached.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Digest } from "../../../events/digest.ts";
import type { Criterion, Rubric } from "../../../events/rubric.ts";
import type { BlobReader } from "../../base/blobs/blobs.ts";
import { getManifest, type Manifest, writeFolder } from "../../base/blobs/folder.ts";
import { grouped, sum } from "../../base/lists.ts";
import {
  filesFor,
  MAX_JUDGED_CHARS,
  MAX_JUDGED_FILE_CHARS,
  ownPart,
  sharedPart,
  workText,
} from "../../roles/judge/question-text.ts";
import type { Assignment } from "./assignments.ts";

/** Documents are slow to convert, so only this many prefixes are made. The others are scaled from their files' sizes. */
export const MAX_MEASURED_PREFIXES = 24;

/** The characters of prompts. Images are not counted. */
export interface InputChars {
  /** Prefixes at their first sight, which a provider writes to its cache. */
  sharedChars: number;
  /** The same prefixes in the questions that follow, which it may read from there. */
  cachedChars: number;
  /** The criteria. */
  ownChars: number;
}

/** The missing questions of one group on one output. */
interface Prefix {
  output: Digest;
  criteria: Criterion[];
}

function prefixesOf({ missing }: Assignment, { criteria }: Rubric): Prefix[] {
  return [...missing].flatMap(([output, questions]) =>
    grouped(questions, ({ group }) => String(group)).map(([, members]) => ({
      output,
      criteria: members.map(({ criterion }) => criteria[criterion as number] as Criterion),
    })),
  );
}

function bytesShown(rubric: Rubric, criterion: Criterion, manifest: Manifest): number {
  const shown = new Set(filesFor(rubric, criterion, manifest).map(([, path]) => path));
  const sizes = manifest.map(({ path, size }) => (shown.has(path) ? Math.min(size, MAX_JUDGED_FILE_CHARS) : 0));
  return sum(sizes);
}

async function workOf(outputs: BlobReader, output: Digest, rubric: Rubric, criterion: Criterion): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "harness2-dry-run-"));
  try {
    await writeFolder(outputs, output, folder);
    return await workText(rubric, criterion, await getManifest(outputs, output), folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** `assignments` are those that a model answers. `estimated` says that some prefixes were scaled, and not made. */
export async function promptSizes(
  outputs: BlobReader,
  instructions: string,
  assignments: Assignment[],
  rubricOf: (assignment: Assignment) => Promise<Rubric | undefined>,
): Promise<{ inputChars: InputChars; estimated: boolean }> {
  const count = assignments
    .flatMap(({ missing }) => [...missing.values()])
    .reduce((sum, questions) => sum + new Set(questions.map(({ group }) => group)).size, 0);
  // Spread over all the tasks, since domains differ in what they deliver.
  const stride = Math.ceil(count / MAX_MEASURED_PREFIXES);
  const sizes: { questions: number; chars: number; unmeasuredBytes: number }[] = [];
  const measured = { chars: 0, bytes: 0 };
  let ownChars = 0;
  for (const assignment of assignments) {
    const rubric = await rubricOf(assignment);
    if (!rubric) continue;
    for (const { output, criteria } of prefixesOf(assignment, rubric)) {
      const first = criteria[0] as Criterion;
      const bytes = bytesShown(rubric, first, await getManifest(outputs, output));
      const isMeasured = sizes.length % stride === 0;
      const work = isMeasured ? await workOf(outputs, output, rubric, first) : "";
      measured.chars += work.length;
      measured.bytes += isMeasured ? bytes : 0;
      const chars = sharedPart(instructions, rubric, work).length;
      sizes.push({ questions: criteria.length, chars, unmeasuredBytes: isMeasured ? 0 : bytes });
      for (const criterion of criteria) ownChars += ownPart(criterion).length;
    }
  }
  const charsPerByte = measured.bytes > 0 ? measured.chars / measured.bytes : 1;
  const inputChars = { sharedChars: 0, cachedChars: 0, ownChars };
  for (const { questions, chars, unmeasuredBytes } of sizes) {
    const whole = chars + Math.min(Math.round(unmeasuredBytes * charsPerByte), MAX_JUDGED_CHARS);
    inputChars.sharedChars += whole;
    inputChars.cachedChars += whole * (questions - 1);
  }
  return { inputChars, estimated: stride > 1 };
}
