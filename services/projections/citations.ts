import type { Transcript } from "../../events/call-events.ts";
import type { Digest } from "../../events/digest.ts";
import type { GradeEvent } from "../../events/grade/events.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { PinnedTask } from "../../events/refine/terms.ts";
import type { RunEvent } from "../../events/run-events.ts";
import type { TaskEvent } from "../../events/task-events.ts";

/** A blob that something names. Its kind says which other blobs it names in turn. */
export interface Citation {
  kind: "bytes" | "folder" | "tasks" | "shared" | "library" | "entry" | "rubric" | "seal";
  digest: Digest;
  /** What it is to whoever cites it. */
  as: string;
}

export function cite(kind: Citation["kind"], digest: Digest | null | undefined, as: string): Citation[] {
  return digest ? [{ kind, digest, as }] : [];
}

export function citedByTask({ id, request, input, rubric }: PinnedTask): Citation[] {
  return [
    ...cite("bytes", request, `the request of ${id}`),
    ...cite("folder", input, `the input of ${id}`),
    ...cite("rubric", rubric, `the rubric of ${id}`),
  ];
}

function citedByTranscript(transcript: Transcript | null, call: string): Citation[] {
  return [
    ...cite("bytes", transcript?.prompt, `the prompt of ${call}`),
    ...cite("bytes", transcript?.trajectory, `the trajectory of ${call}`),
  ];
}

function citedByOutcome(outcome: Outcome, call: string): Citation[] {
  switch (outcome.kind) {
    case "rollout":
      return [
        ...cite("folder", outcome.output, `the output of ${call}`),
        ...cite("bytes", outcome.trajectory, `the trajectory of ${call}`),
      ];
    case "edit":
      return [
        ...cite("folder", outcome.harness, `the harness of ${call}`),
        ...cite("bytes", outcome.notes, `the notes of ${call}`),
      ];
    case "lesson":
      return cite("entry", outcome.entry, `the lesson of ${call}`);
    default:
      return [];
  }
}

/** The blobs that an event brings into a run. Any other event only repeats these. */
export function citedBy(event: RunEvent | TaskEvent): Citation[] {
  switch (event.type) {
    case "launch.started": {
      const { tasks, harness, prompts, agents } = event.pins;
      return [
        ...cite("tasks", tasks, "the list of tasks"),
        ...cite("folder", harness, "the base harness"),
        ...cite("shared", event.shared, "the shared lessons"),
        ...Object.entries(prompts).flatMap(([name, digest]) => cite("bytes", digest, `${name}.md`)),
        ...Object.entries(agents).flatMap(([name, { files }]) => cite("folder", files, `the files of the ${name}`)),
      ];
    }
    case "launch.ended":
    case "run.sealed":
      return cite("seal", event.seal, "a seal");
    case "library.pinned":
      return cite("library", event.library, `the ${event.mode} library`);
    case "call.reported":
      return [...citedByOutcome(event.outcome, event.call), ...citedByTranscript(event.transcript, event.call)];
    case "call.refused":
      return citedByTranscript(event.transcript, event.call);
    default:
      return [];
  }
}

/** All of these are grading material. */
export function citedByGrade(event: GradeEvent): Citation[] {
  if (event.type === "questions.set") return cite("rubric", event.rubric, "the rubric that it was graded by");
  if (event.type !== "judging.started")
    return "transcript" in event ? citedByTranscript(event.transcript, "a verdict") : [];
  return [...cite("bytes", event.prompt, "judge.md"), ...cite("folder", event.agent.files, "the files of the judge")];
}
