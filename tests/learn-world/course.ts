// A learning over made-up tasks, prepared by the product's own code, so that its defaults and its split are the real ones.
import { fileURLToPath } from "node:url";
import { putValue } from "../../services/base/blobs/blobs.ts";
import { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { type LearnOptions, parseLearnOptions } from "../../services/launch/learn/options.ts";
import type { Course } from "../../services/launch/learn/parts.ts";
import { prepareLearning } from "../../services/launch/learn/prepare.ts";
import { locate } from "../../services/launch/settings/location.ts";
import { loadSettings } from "../../services/launch/settings/settings.ts";
import { newRunRecord } from "../../services/projections/run-record.ts";
import type { TaskSource } from "../../services/tasks/task-source.ts";

/** Enough that each side of the split has the most that anyone here asks for. */
const TASKS_IN_ALL = 100;
const HERE = fileURLToPath(new URL(".", import.meta.url));

export const OWN_RULE = "Do the task.";

const source: TaskSource = {
  name: "planted",
  rules: { deliverable: "files", answerKeyPaths: [], requiredPhrases: [], guidance: "" },
  defaultHarness: async () => new Map([["system.md", Buffer.from(OWN_RULE)]]),
  list: async () => Array.from({ length: TASKS_IN_ALL }, (_, index) => ({ id: `work/${index}`, domain: "work" })),
  read: async ({ id }) => ({ request: `Do ${id}.\n`, input: [] }),
  rubric: async () => ({ description: "", criteria: [{ conditions: ["It passes."], weight: 1 }], otherLines: [] }),
};

export interface Sizes {
  train: number;
  test: number;
}

/** A course with all that it cites. Grading material is among the same blobs. */
export interface Stocked {
  course: Course;
  blobs: MemoryBlobs;
}

async function prepare(given: LearnOptions, sizes: Sizes): Promise<Stocked> {
  const options = { model: "anthropic/planted", ...given };
  const location = await locate({}, HERE, {});
  const settings = await loadSettings(location, options, HERE);
  const prepared = await prepareLearning({ location, notice() {} }, settings, parseLearnOptions(options), source);
  const blobs = new MemoryBlobs();
  const soFar = { record: newRunRecord(prepared.run), trained: [], borrowed: undefined, shared: [] };
  const whole = await prepared.pin({ blobs, grading: blobs }, soFar);
  const [train, test] = [whole.train.slice(0, sizes.train), whole.test.slice(0, sizes.test)];
  if (train.length + test.length < sizes.train + sizes.test) throw new Error("the split has too few tasks");
  const split = { train: await putValue(blobs, train), test: await putValue(blobs, test) };
  return { course: { ...whole, train, test, pins: { ...whole.pins, split } }, blobs };
}

const prepared = new Map<string, Stocked>();

/** Each caller gets blobs of its own. */
export async function courseOf(options: LearnOptions, sizes: Sizes): Promise<Stocked> {
  const key = JSON.stringify([options, sizes]);
  const { course, blobs: kept } = prepared.get(key) ?? (await prepare(options, sizes));
  prepared.set(key, { course, blobs: kept });
  const blobs = new MemoryBlobs();
  for (const [digest, bytes] of kept.stored) blobs.stored.set(digest, bytes);
  return { course, blobs };
}
