import type { Outcome } from "../../events/outcome.ts";
import type { Reason } from "../../events/reason.ts";
import type { RefineEvent, RefineEventOf } from "../../events/refine/events.ts";
import { abridged, MAX_ERROR_CHARS, refineReason } from "../../events/refine/reasons.ts";
import type { Arm, Mode } from "../../events/refine/terms.ts";
import { whyNotOk } from "./rollouts.ts";
import { basesOf, stagesOf, type TaskContext } from "./task-context.ts";

/** Shorter texts are labels and the like, which are never cut. */
const MIN_QUOTE_CHARS = 100;

function quotesIn(value: unknown): number {
  if (typeof value === "string") return Number(value.length > MIN_QUOTE_CHARS);
  return Object.values(value ?? {}).reduce((count: number, part) => count + quotesIn(part), 0);
}

function cutQuotes(value: unknown, maxChars: number): unknown {
  if (typeof value === "string") return abridged(value, maxChars);
  if (Array.isArray(value)) return value.map((item) => cutQuotes(item, maxChars));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, cutQuotes(part, maxChars)]));
}

/** The texts that the cause quotes share the room of one error. */
function stepFailure(mode: Arm, step: string, cause: Reason): Reason {
  const maxChars = Math.max(MAX_ERROR_CHARS / Math.max(quotesIn(cause), 1), MIN_QUOTE_CHARS);
  return refineReason("step-failed", { mode, step, cause: cutQuotes(cause, maxChars) as Reason });
}

function whyReflectorFailed(reflection: Outcome | undefined): Reason | undefined {
  if (!reflection || reflection.kind === "lesson" || reflection.kind === "no-lesson") return undefined;
  if (reflection.kind !== "failed") return refineReason("not-a-reflection", { kind: reflection.kind });
  return reflection.failure === "evidence" ? undefined : refineReason("call-failed", { message: reflection.message });
}

function selectionErrors(selection: RefineEventOf<"selection.made"> | undefined): Reason[] {
  return selection?.ok === false ? [stepFailure(selection.mode, "select", selection.why)] : [];
}

/** What leaves a task partial. An edit that was received and rejected is not among them. */
function errorsOf(context: TaskContext, mode: Mode): Reason[] {
  const track = context[mode];
  const reflectorFault = whyReflectorFailed(track.reflection);
  return [
    ...stagesOf(track).flatMap(({ label, error, callFailed }) =>
      callFailed && error ? [stepFailure(mode, label, error)] : [],
    ),
    ...selectionErrors(track.selection),
    ...(reflectorFault ? [stepFailure(mode, "reflect", reflectorFault)] : []),
  ];
}

export function modeEnding(context: TaskContext, mode: Mode): RefineEvent {
  const { reflection } = context[mode];
  const errors = errorsOf(context, mode);
  const lesson = reflection?.kind === "lesson" ? reflection.entry : null;
  return { type: "mode.ended", generation: context.generation, mode, ok: errors.length === 0, lesson, errors };
}

export function baseFailure(context: TaskContext): RefineEvent {
  const errors = basesOf(context).flatMap(({ label, rollout }) => {
    const cause = whyNotOk(rollout);
    return cause ? [refineReason("base-failed", { label, cause })] : [];
  });
  return { type: "task.ended", generation: context.generation, status: "base-failed", errors };
}

export function taskEnding(context: TaskContext): RefineEvent {
  const { inputs, control, generation } = context;
  const errors = [...inputs.modes.flatMap((mode) => errorsOf(context, mode)), ...selectionErrors(control)];
  return { type: "task.ended", generation, status: errors.length > 0 ? "partial" : "ok", errors };
}
