import { z } from "zod";
import { PatchGrading } from "./checkout.ts";
import { Digest } from "./digest.ts";

/** One question for the judge, answered pass or fail. */
export const Criterion = z.object({
  title: z.string().optional(),
  /** All must hold. */
  conditions: z.array(z.string()),
  weight: z.number().nonnegative(),
  /** The deliverables that the judge reads for it. All, when left out. */
  files: z.array(z.string()).optional(),
  /** Tracked changes stay visible. */
  redlines: z.boolean().optional(),
  /** The output's images are shown too. */
  images: z.boolean().optional(),
});
export type Criterion = z.infer<typeof Criterion>;

/** How a task is graded. It is stored apart from the run's other blobs, where only judges and coordinators can read. */
export const Rubric = z.object({
  /** What the judge is told of the task. May be empty. */
  description: z.string(),
  criteria: z.array(Criterion),
  /** A folder, and the program in it that prints a score. */
  check: z.object({ folder: Digest, program: z.string() }).optional(),
  /** A shell command that passes an output by exiting with 0. An honest solver may write it too, so it is no sign of a leak. */
  command: z.string().optional(),
  /** With this the command runs in a checkout that has the output's patch, and not in the output. */
  patched: PatchGrading.optional(),
  /** The reply must equal this, but for letter case and outer space. It is no sign of a leak either. */
  expected: z.string().optional(),
  /** The task's verifier ran in the rollout. `reward` names the one of its rewards that is the score. */
  verified: z.object({ reward: z.string().optional() }).optional(),
  /** Why it cannot be used to grade. That stops `judge`, and never a run. */
  problem: z.string().optional(),
  /** Grading text that is in no criterion: a check's source, or a file that does not parse. */
  otherLines: z.array(z.string()),
});
export type Rubric = z.infer<typeof Rubric>;

/** Only a `rubric` needs a judge. */
export type GradedBy = "rubric" | "check" | "expected" | "verifier";

export function gradedBy({
  check,
  command,
  expected,
  verified,
}: Pick<Rubric, "command" | "expected" | "verified"> & { check?: unknown }): GradedBy {
  if (verified) return "verifier";
  if (expected !== undefined) return "expected";
  return check || command !== undefined ? "check" : "rubric";
}
