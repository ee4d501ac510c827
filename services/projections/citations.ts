import { z } from "zod";
import { StoredRepository } from "../../events/checkout.ts";
import { decode } from "../../events/codec.ts";
import { Digest } from "../../events/digest.ts";
import type { LaunchPins } from "../../events/launch.ts";
import type { Outcome } from "../../events/outcome.ts";
import { Rubric } from "../../events/rubric.ts";
import { isEngineRunEvent, type RunEvent, Seal } from "../../events/run-events.ts";
import { PinnedTask } from "../../events/task.ts";
import { isEvent, type TaskEvent } from "../../events/task-events.ts";
import { Manifest } from "../base/blobs/folder.ts";

/** What a kind of blob holds, and so which other blobs it names. */
export interface BlobKind {
  name: string;
  /** It is kept with the grading material, whoever cites it. */
  isGrading?: boolean;
  /** Throws if the bytes are not of this kind. Left out where they are never looked into. */
  citedWithin?(bytes: Uint8Array, as: string): Citation[];
}

/** A blob that something names. */
export interface Citation {
  kind: BlobKind;
  digest: Digest;
  /** What it is to whoever cites it. */
  as: string;
}

export function cite(kind: BlobKind, digest: Digest | null | undefined, as: string): Citation[] {
  return digest ? [{ kind, digest, as }] : [];
}

export function blobKind<Value>(
  name: string,
  schema: z.ZodType<Value>,
  cited: (value: Value, as: string) => Citation[],
): BlobKind {
  return { name, citedWithin: (bytes, as) => cited(decode(schema, bytes), as) };
}

export const BYTES: BlobKind = { name: "bytes" };
export const FOLDER = blobKind("folder", Manifest, (files, as) =>
  files.flatMap(({ digest, path }) => cite(BYTES, digest, `${path} in ${as}`)),
);
export const RUBRIC: BlobKind = {
  ...blobKind("rubric", Rubric, ({ check, patched }, as) => [
    ...cite(FOLDER, check?.folder, `the check in ${as}`),
    ...cite(BYTES, patched?.hiddenTests, `the hidden tests in ${as}`),
  ]),
  isGrading: true,
};
const asGrading = (kind: BlobKind): BlobKind => ({ ...kind, isGrading: true });
const GRADING_FOLDER = asGrading(FOLDER);
/** A verifier, a solution or a verification. */
const WITH_FILES = asGrading(
  blobKind("with files", z.object({ files: Digest }), ({ files }, as) => cite(FOLDER, files, `the files of ${as}`)),
);
const REPOSITORY = blobKind("repository", StoredRepository, ({ packs }, as) =>
  packs.flatMap((pack) => cite(BYTES, pack, `a pack of ${as}`)),
);

const SEAL = blobKind("seal", Seal, () => []);
export const TASKS = blobKind("tasks", z.array(PinnedTask), (tasks) =>
  tasks.flatMap(({ id, request, input, rubric, container }) => [
    ...cite(BYTES, request, `the request of ${id}`),
    ...cite(FOLDER, input, `the input of ${id}`),
    ...cite(RUBRIC, rubric, `the rubric of ${id}`),
    ...cite(
      GRADING_FOLDER,
      container && "context" in container.image ? container.image.context : null,
      `the environment of ${id}`,
    ),
    ...cite(GRADING_FOLDER, container?.files, `the starting files of ${id}`),
    ...cite(WITH_FILES, container?.verifier, `the verifier of ${id}`),
    ...cite(WITH_FILES, container?.solution, `the solution of ${id}`),
  ]),
);

export interface Citations {
  /** The blobs that an event brings into a run. Any other event only repeats these. A result's own are apart. */
  ofEvent(event: RunEvent | TaskEvent): Citation[];
  ofOutcome(outcome: Outcome, call: string): Citation[];
}

export function citedByAgents({ prompts, agents }: LaunchPins): Citation[] {
  return [
    ...Object.entries(prompts).flatMap(([name, digest]) => cite(BYTES, digest, `${name}.md`)),
    ...Object.entries(agents).flatMap(([name, { files }]) => cite(FOLDER, files, `the files of the ${name}`)),
  ];
}

function ofEvent(event: RunEvent | TaskEvent): Citation[] {
  if (isEvent(event, "call.reported", "call.refused")) {
    return [
      ...cite(BYTES, event.transcript?.prompt, `the prompt of ${event.call}`),
      ...cite(BYTES, event.transcript?.trajectory, `the trajectory of ${event.call}`),
    ];
  }
  if (!isEngineRunEvent(event)) return [];
  if (event.type === "launch.started") {
    const { tasks, repository } = event.pins;
    return [
      ...cite(TASKS, tasks, "the list of tasks"),
      ...cite(REPOSITORY, repository, "the repository"),
      ...citedByAgents(event.pins),
    ];
  }
  return "seal" in event ? cite(SEAL, event.seal, "a seal") : [];
}

function ofOutcome(outcome: Outcome, call: string): Citation[] {
  switch (outcome.kind) {
    case "rollout":
      return [
        ...cite(FOLDER, outcome.output, `the output of ${call}`),
        ...cite(BYTES, outcome.trajectory, `the trajectory of ${call}`),
        ...cite(WITH_FILES, outcome.verification, `the verification of ${call}`),
      ];
    case "edit":
      return [
        ...cite(FOLDER, outcome.harness, `the harness of ${call}`),
        ...cite(BYTES, outcome.notes, `the notes of ${call}`),
      ];
    default:
      return [];
  }
}

export const ENGINE_CITATIONS: Citations = { ofEvent, ofOutcome };

export function citedBy(citations: Citations, event: RunEvent | TaskEvent): Citation[] {
  const ofResult = isEvent(event, "call.reported") ? citations.ofOutcome(event.outcome, event.call) : [];
  return [...ofResult, ...citations.ofEvent(event)];
}
