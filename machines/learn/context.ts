import type { Digest } from "../../events/digest.ts";
import type { DistillingEnded, DistillingStarted, LearnInputs } from "../../events/learn/events.ts";
import type { Draft, LearningPart, PartOutcome } from "../../events/learn/parts.ts";
import { learnReason } from "../../events/learn/reasons.ts";
import type { Reason } from "../../events/reason.ts";

type Practice = Extract<PartOutcome, { kind: "practised" }>;

export interface LearnContext {
  generation: number;
  inputs: LearnInputs;
  round: number;
  current: Digest;
  /** Of this round. */
  practice: Practice;
  stages: Record<string, DistillingEnded>;
  /** Those still in this round's race. */
  candidates: Draft[];
  /** Of all rounds. */
  adopted: Draft[];
  lost: Draft[];
}

const NO_PRACTICE: Practice = { kind: "practised", tasks: 0, batches: [] };

export function initialContext({ generation, inputs }: Pick<LearnContext, "generation" | "inputs">): LearnContext {
  const empty = { practice: NO_PRACTICE, stages: {}, candidates: [], adopted: [], lost: [] };
  return { generation, inputs, round: 1, current: inputs.harness, ...empty };
}

/** One distiller's task. With one batch it reads that; with more, a call for each batch comes before the one that merges. */
export interface Assignment {
  label: string;
  batches: Digest[];
  merges: string[];
}

export const modeOf = (round: number) => `round${round}`;

function candidateLabels({ inputs }: Pick<LearnContext, "inputs">): string[] {
  return Array.from({ length: inputs.candidates }, (_, index) => `distil${index + 1}`);
}

/** Whether a stage made one of a round's candidates, and not only a draft for one. */
export function isCandidateOf(inputs: LearnInputs, round: number, { mode, label }: DistillingEnded): boolean {
  return mode === modeOf(round) && candidateLabels({ inputs }).includes(label);
}

function readingsOf({ practice: { batches } }: LearnContext, label: string): Assignment[] {
  return batches.map((batch, index) => ({
    label: batches.length > 1 ? `${label}-batch${index + 1}` : label,
    batches: [batch],
    merges: [],
  }));
}

export function readings(context: LearnContext): Assignment[] {
  return candidateLabels(context).flatMap((label) => readingsOf(context, label));
}

/** The drafts under these labels that changed anything. */
export function draftsOf({ stages, round }: LearnContext, labels: string[]): Draft[] {
  return labels
    .flatMap((label) => stages[label] ?? [])
    .filter(({ start, harness }) => harness !== start)
    .map(({ label, start, harness, notes }) => ({ round, label, start, harness, notes }));
}

export function mergings(context: LearnContext): Assignment[] {
  const { batches } = context.practice;
  return (batches.length > 1 ? candidateLabels(context) : []).flatMap((label) => {
    const merges = draftsOf(
      context,
      readingsOf(context, label).map(({ label }) => label),
    ).map(({ label }) => label);
    return merges.length > 0 ? [{ label, batches, merges }] : [];
  });
}

export function startsOf({ generation, round, current }: LearnContext, assignments: Assignment[]): DistillingStarted[] {
  const common = {
    type: "stage.started",
    generation,
    mode: modeOf(round),
    role: "composer",
    prompt: "distil",
    round,
    start: current,
  } as const;
  return assignments.map(({ label, merges }) => ({ ...common, label, sees: merges }));
}

/** Equal candidates count as one. One that has lost to this very harness before gets no second try, or chance would adopt it. */
export function candidatesOf(context: LearnContext): Draft[] {
  const seen = new Set(context.lost.filter(({ start }) => start === context.current).map(({ harness }) => harness));
  return draftsOf(context, candidateLabels(context)).filter(({ harness }) => !seen.has(harness) && seen.add(harness));
}

/** Why a round with no candidate says nothing of the harness. */
export function whyNoDraft(context: LearnContext): Reason | undefined {
  const failed = [...readings(context), ...mergings(context)]
    .map(({ label }) => context.stages[label])
    .find((stage) => stage?.callFailed);
  return failed?.error && candidatesOf(context).length === 0
    ? learnReason("distilling-failed", { cause: failed.error })
    : undefined;
}

export function partOf({ round, current, candidates }: LearnContext, step: LearningPart["step"]): LearningPart {
  if (step === "test") return { step, current };
  return step === "practise" ? { step, round, current } : { step, round, current, candidates };
}

export function afterRace(
  { candidates, lost }: LearnContext,
  winner: string | null,
): Pick<LearnContext, "candidates" | "lost"> {
  return {
    candidates: candidates.filter(({ label }) => label === winner),
    lost: [...lost, ...candidates.filter(({ label }) => label !== winner)],
  };
}
