import type { BaseEvidence } from "../../events/briefs.ts";
import type { Digest } from "../../events/digest.ts";
import { isOk, type Outcome, type Rollout } from "../../events/outcome.ts";
import { CONTROL, type Mode, type PromptName } from "../../events/refine/terms.ts";
import type { Candidate, PassInputs, TaskEvent, TaskEventOf } from "../../events/task-events.ts";
import { baseLabels, controlLabels, type Round, roundsOf, stageLabels } from "./labels.ts";
import { asRollout, whyNotOk } from "./rollouts.ts";

/** An ending repeats up to 6k errors and must fit one message. Each error's own event holds it in full. */
const MAX_ERROR_CHARS = 600;

type StageStarted = TaskEventOf<"stage.started">;
type StageEnded = TaskEventOf<"stage.ended">;

/** What one mode has come to so far. */
export interface Track {
  rounds: Round[];
  round: number;
  /** Undefined until the task's turn has come. */
  library?: Digest | null;
  stages: Record<string, StageEnded>;
  selection?: TaskEventOf<"selection.made">;
  reflection?: Outcome;
}

export interface TaskContext {
  generation: number;
  inputs: PassInputs;
  bases: Record<string, Rollout>;
  parallel: Track;
  sequential: Track;
  control?: TaskEventOf<"selection.made">;
}

export function initialContext({ generation, inputs }: TaskEventOf<"pass.opened">): TaskContext {
  const track = (mode: Mode): Track => ({ rounds: roundsOf(mode, inputs.k), round: 1, stages: {} });
  return { generation, inputs, bases: {}, parallel: track("parallel"), sequential: track("sequential") };
}

export function basesOf({ inputs, bases }: TaskContext, labels = baseLabels(inputs.k)): BaseEvidence[] {
  return labels.map((label) => ({ label, rollout: asRollout(bases[label]) }));
}

export function stagesOf(track: Track, labels: string[] = stageLabels(track.rounds)): StageEnded[] {
  return labels.flatMap((label) => track.stages[label] ?? []);
}

export function currentRound({ rounds, round }: Track): Round {
  return rounds[round - 1] as Round;
}

/** A round starts from the last round's composition, and the first from the base harness. */
function stagesToStart(context: TaskContext, mode: Mode, labels: string[], prompt: PromptName): StageStarted[] {
  const { generation, inputs, [mode]: track } = context;
  const earlier = stageLabels(track.rounds.slice(0, track.round - 1));
  const start = stagesOf(track, earlier).at(-1)?.harness ?? inputs.harness;
  const { invariant, domain, compositions } = currentRound(track);
  return labels.map((label) => {
    const role = compositions.includes(label) ? "composer" : "proposer";
    const sees = role === "composer" ? [...earlier, ...invariant, ...domain] : earlier;
    return { type: "stage.started", generation, mode, label, role, prompt, round: track.round, start, sees };
  });
}

export function proposalsOf(context: TaskContext, mode: Mode): StageStarted[] {
  const { invariant, domain } = currentRound(context[mode]);
  return [
    ...stagesToStart(context, mode, invariant, "propose-invariant"),
    ...stagesToStart(context, mode, domain, "propose-domain"),
  ];
}

export function compositionsOf(context: TaskContext, mode: Mode): StageStarted[] {
  const prompt = mode === "parallel" ? "compose" : "compose-round";
  return stagesToStart(context, mode, currentRound(context[mode]).compositions, prompt);
}

export function controlPoolOf(context: TaskContext): Candidate[] {
  const { k, harness } = context.inputs;
  return basesOf(context, controlLabels(k)).map((base) => ({ ...base, harness }));
}

export function poolOf(context: TaskContext, mode: Mode): Candidate[] {
  const { inputs, [mode]: track } = context;
  const labels = track.rounds.flatMap((round) => round.compositions);
  const finals = stagesOf(track, labels).map(({ label, harness, rollout }) => ({ label, harness, rollout }));
  const bases = inputs.pool === "with-base" ? basesOf(context) : [];
  return [...finals, ...bases.map((base) => ({ ...base, harness: inputs.harness }))];
}

function whyReflectorFailed(reflection: Outcome | undefined): string | undefined {
  if (!reflection || reflection.kind === "lesson" || reflection.kind === "no-lesson") return undefined;
  if (reflection.kind !== "failed") return `a reflection was expected, but the result was of kind ${reflection.kind}`;
  return reflection.failure === "evidence" ? undefined : `the call failed: ${reflection.message}`;
}

/** Keeps both ends: the start names the stage, and the end holds the last cause. */
function abridged(error: string): string {
  const characters = [...error];
  if (characters.length <= MAX_ERROR_CHARS) return error;
  const half = MAX_ERROR_CHARS / 2;
  return `${characters.slice(0, half).join("")}…${characters.slice(1 - half).join("")}`;
}

/** What leaves a task partial. An edit that was received and rejected is not among them. */
function errorsOf(context: TaskContext, mode: Mode): string[] {
  const { selection, reflection } = context[mode];
  const failedStages = stagesOf(context[mode]).filter((stage) => stage.callFailed);
  const reflectorFault = whyReflectorFailed(reflection);
  return [
    ...failedStages.map(({ label, error }) => `${mode}/${label}: ${error}`),
    ...(selection?.ok ? [] : [`${mode}/select: ${selection?.why}`]),
    ...(reflectorFault ? [`${mode}/reflect: ${reflectorFault}`] : []),
  ].map(abridged);
}

export function modeEnding(context: TaskContext, mode: Mode): TaskEvent {
  const { reflection } = context[mode];
  const errors = errorsOf(context, mode);
  const lesson = reflection?.kind === "lesson" ? reflection.entry : null;
  return { type: "mode.ended", generation: context.generation, mode, ok: errors.length === 0, lesson, errors };
}

export function anyBaseIsOk(context: TaskContext): boolean {
  return Object.values(context.bases).some(isOk);
}

export function baseFailure(context: TaskContext): TaskEvent {
  const errors = basesOf(context).map(({ label, rollout }) => `${label}: ${whyNotOk(rollout)}`);
  return { type: "task.ended", generation: context.generation, status: "base-failed", errors };
}

export function taskEnding(context: TaskContext): TaskEvent {
  const { inputs, control } = context;
  const errors = inputs.modes.flatMap((mode) => errorsOf(context, mode));
  if (control && !control.ok) errors.push(abridged(`${CONTROL}/select: ${control.why}`));
  return { type: "task.ended", generation: context.generation, status: errors.length > 0 ? "partial" : "ok", errors };
}
