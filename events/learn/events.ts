import { z } from "zod";
import { CallOpening } from "../call-events.ts";
import { ComparePins } from "../compare/events.ts";
import { DecidedBy, FailOn } from "../compare/terms.ts";
import { Digest } from "../digest.ts";
import { RefinePins, StageEnded, StageStarted } from "../refine/events.ts";
import { EditRules } from "../roles/edit-rules.ts";
import { SolverProfile } from "../roles/solver-profile.ts";
import { launchEvents } from "../run-events.ts";
import { TaskRules } from "../task.ts";
import { PassInputs, passEvents } from "../task-events.ts";
import { Draft, LearningPart, PartOutcome } from "./parts.ts";
import { MAX_CANDIDATES, MAX_ROUNDS } from "./terms.ts";

/** The settings that a pass reads. */
const settings = {
  rules: TaskRules,
  /** The user's own. */
  harness: Digest,
  solver: SolverProfile,
  editRules: EditRules.optional(),
  inRepository: z.boolean(),
  rounds: z.int().min(1).max(MAX_ROUNDS),
  /** Set when the budget had no room for the rounds after this one. */
  lastAffordableRound: z.int().optional(),
  candidates: z.int().min(1).max(MAX_CANDIDATES),
  maxGrowth: z.int().nonnegative(),
  /** Of the parts that have been done, by their keys. */
  outcomes: z.record(Digest, PartOutcome),
};

export const LearnSettings = z.object(settings);

/** It holds all that its parts pin, so a run goes on from the log alone. */
export const LearnPins = RefinePins.extend({
  ...settings,
  prompts: z.record(z.string(), Digest),
  /** Two lists of tasks. */
  split: z.object({ train: Digest, test: Digest }),
  /** The run whose work is the first round's practice. */
  from: z.string().nullable(),
  by: DecidedBy,
  repeats: ComparePins.shape.repeats,
  confidence: z.number(),
  failOn: FailOn.nullable(),
  /** Of the test's rollouts. `--fresh` raises it. */
  draw: z.int().nonnegative(),
});
export type LearnPins = z.infer<typeof LearnPins>;

export const LearnInputs = PassInputs.extend(settings);
export type LearnInputs = z.infer<typeof LearnInputs>;

const pass = { generation: z.int() };

export const PartWanted = z
  .object({ type: z.literal("part.wanted"), ...pass, part: LearningPart })
  .describe(
    "Learning cannot go on until another method has done this. The pass ends, and the next is given the outcome.",
  );

export const PartEnded = z
  .object({ type: z.literal("part.ended"), ...pass, part: LearningPart, outcome: PartOutcome })
  .describe("A part was done, and learning goes on from its outcome.");
export type PartEnded = z.infer<typeof PartEnded>;

export const LearningEnded = z
  .object({ type: z.literal("learning.ended"), ...pass, harness: Digest, adopted: z.array(Draft) })
  .describe(
    "This is the learned harness, with the candidates that became current. If it is not the user's own, it has been tested.",
  );
export type LearningEnded = z.infer<typeof LearningEnded>;

/** A distiller's work is a stage that is not rolled out. Its mode names the round. */
const DistillingStarted = StageStarted.extend({ mode: z.string(), prompt: z.literal("distil") });
export type DistillingStarted = z.infer<typeof DistillingStarted>;
const DistillingEnded = StageEnded.extend({ mode: z.string() });
export type DistillingEnded = z.infer<typeof DistillingEnded>;

export const LearnRunEvent = z.discriminatedUnion("type", launchEvents({ pins: LearnPins, shared: Digest.nullable() }));
export type LearnLaunch = Extract<z.infer<typeof LearnRunEvent>, { type: "launch.started" }>;

export const LearnEvent = z.discriminatedUnion("type", [
  ...passEvents(LearnInputs, z.enum(["ok", "partial"]), CallOpening.shape),
  PartWanted,
  PartEnded,
  DistillingStarted,
  DistillingEnded,
  LearningEnded,
]);
export type LearnEvent = z.infer<typeof LearnEvent>;
