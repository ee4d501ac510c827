import { z } from "zod";
import { FailureKind, Limit, Outage } from "./agent.ts";
import { Digest } from "./digest.ts";

/** Longer text is cut or goes to a blob, so that a decision always fits in one log message. */
export const MAX_REMARK_CHARS = 4_000;
export const MAX_PROBLEMS = 40;

export const RolloutOutcome = z.object({
  kind: z.literal("rollout"),
  /** Null when the agent left none; the rollout is then not ok. */
  trajectory: Digest.nullable(),
  output: Digest,
  delivered: z.boolean(),
  stoppedAt: Limit.optional(),
  /** What the solver left that could not be stored: how many things, and the first few with their causes. */
  leftOut: z.object({ count: z.int(), first: z.array(z.string()) }).optional(),
  /** Names what the task's verifier found, which is grading material. */
  verification: Digest.optional(),
});
export type RolloutOutcome = z.infer<typeof RolloutOutcome>;

export const EditOutcome = z.object({
  kind: z.literal("edit"),
  /** The admitted harness; or, with problems, the rejected one less any unsafe file. */
  harness: Digest,
  problems: z.array(z.string()),
  notes: Digest,
});
export type EditOutcome = z.infer<typeof EditOutcome>;

const ChoiceOutcome = z.object({
  kind: z.literal("choice"),
  id: z.string(),
  why: z.string(),
  /** Whether there is more to gain, where the selector was asked that and gave one clear answer. */
  refine: z.boolean().optional(),
});
const InvalidChoiceOutcome = z.object({ kind: z.literal("invalid-choice"), problem: z.string() });
const LessonOutcome = z.object({ kind: z.literal("lesson"), entry: Digest });
/** `NO_ENTRY`, or with a problem, a lesson that was refused. */
const NoLessonOutcome = z.object({ kind: z.literal("no-lesson"), problem: z.string().optional() });

/** A judge's answer to one question. It is only ever in the grade log. */
const VerdictOutcome = z.object({
  kind: z.literal("verdict"),
  score: z.number().min(0).max(1),
  rewards: z.record(z.string(), z.number()).optional(),
});

export const FailedOutcome = z.object({
  kind: z.literal("failed"),
  failure: FailureKind,
  message: z.string(),
  stoppedAt: Limit.optional(),
  retryAfterSeconds: z.number().nonnegative().optional(),
  outage: Outage.optional(),
});
export type FailedOutcome = z.infer<typeof FailedOutcome>;

/** What a call came to. */
export const Outcome = z.discriminatedUnion("kind", [
  RolloutOutcome,
  EditOutcome,
  ChoiceOutcome,
  InvalidChoiceOutcome,
  LessonOutcome,
  NoLessonOutcome,
  VerdictOutcome,
  FailedOutcome,
]);
export type Outcome = z.infer<typeof Outcome>;

export const Rollout = z.discriminatedUnion("kind", [RolloutOutcome, FailedOutcome]);
export type Rollout = z.infer<typeof Rollout>;

export function isOk(rollout: Rollout): rollout is RolloutOutcome & { trajectory: Digest } {
  return rollout.kind === "rollout" && rollout.trajectory !== null;
}

/** Set where a rollout is graded by this, whatever it delivered, and not by its output. */
export function verificationOf(outcome: Outcome | undefined): Digest | undefined {
  return outcome?.kind === "rollout" ? outcome.verification : undefined;
}
