// Grades have a log of their own, which no worker can read. Nothing in it quotes a rubric.

import { z } from "zod";
import { AgentSettings } from "../agent.ts";
import { attemptEvents } from "../call-events.ts";
import { Digest } from "../digest.ts";
import { BenchmarkData } from "../launch.ts";
import { decodeStored, envelope } from "../message.ts";

/** One thing to ask about an output. `id` covers the criterion or check, the judge and its prompt. */
export const Question = z.object({ id: Digest, weight: z.number().nonnegative() });
export type Question = z.infer<typeof Question>;

export const GradeEvent = z.discriminatedUnion("type", [
  z
    .object({
      type: z.literal("judging.started"),
      judging: z.int(),
      beacon: z.string(),
      agent: AgentSettings,
      prompt: Digest,
      /** Where the rubrics came from, if any was read from a benchmark and not from the run. */
      benchmark: BenchmarkData.optional(),
    })
    .describe("One process grades the run. Its number is the generation of its calls."),
  z
    .object({
      type: z.literal("questions.set"),
      questions: z.array(Question),
      problem: z.string().nullable(),
      judge: z.string().optional(),
      rubric: Digest.optional(),
    })
    .describe("From now on a task's outputs are graded by these questions."),
  ...attemptEvents,
]);
export type GradeEvent = z.infer<typeof GradeEvent>;

export const GradeMessage = z.object({ ...envelope, task: z.string().nullable(), events: z.array(GradeEvent).min(1) });
export type GradeMessage = z.infer<typeof GradeMessage>;

export function decodeGrades(bytes: Uint8Array): GradeMessage {
  return GradeMessage.parse(decodeStored(bytes));
}

/** All that a judge's call reads. `output` is among the run's blobs, and the rest is grading material. */
export const JudgeBrief = z.object({
  role: z.literal("judge"),
  task: z.string(),
  output: Digest,
  rubric: Digest,
  /** Null for a check. */
  criterion: z.int().nullable(),
  prompt: Digest,
});
export type JudgeBrief = z.infer<typeof JudgeBrief>;

const CHANNEL_SUFFIX = "/judge";

/** Judging has its own queue and inbox, under a name that no run can have. */
export function judgeChannel(run: string): string {
  return run + CHANNEL_SUFFIX;
}

export function runOfChannel(channel: string): string {
  return channel.endsWith(CHANNEL_SUFFIX) ? channel.slice(0, -CHANNEL_SUFFIX.length) : channel;
}
