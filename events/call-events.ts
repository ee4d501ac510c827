import { z } from "zod";
import { Spend, Usd } from "./agent.ts";
import { Digest } from "./digest.ts";
import { Outcome } from "./outcome.ts";
import { Reason } from "./reason.ts";
import { WorkRole } from "./role.ts";

/** Short digests of the parts of a call's key. They let a changed key be explained. */
export const Reads = z.object({
  promptName: z.string(),
  prompt: z.string(),
  request: z.string(),
  input: z.string(),
  agent: z.string(),
  harness: z.string(),
  library: z.string(),
  evidence: z.string(),
});
export type Reads = z.infer<typeof Reads>;

export const Limits = z.object({ timeoutSeconds: z.number(), maxTurns: z.int(), maxUsd: Usd.nullable() });
export type Limits = z.infer<typeof Limits>;

export const MAX_OPENINGS = 8;

/** The texts with which one conversation with the model began. They are for people: no key or evidence holds them. */
export const Opening = z.object({
  /** The built-in agent says what it sends. Of any other, only the gateway can. */
  seenBy: z.enum(["agent", "gateway"]),
  subagent: z.string().optional(),
  system: Digest.optional(),
  tools: Digest.optional(),
  /** Absent where it is the prompt alone. */
  message: Digest.optional(),
});
export type Opening = z.infer<typeof Opening>;

/** The prompt that the agent was given, and what it made of that for its model. Null could not be stored. */
export const Sent = z.object({ prompt: Digest.nullable(), openings: z.array(Opening).max(MAX_OPENINGS).optional() });
export type Sent = z.infer<typeof Sent>;

/** What was sent and all that the agent did, for audit. An attempt in which no agent ran has none. */
export const Transcript = Sent.extend({ trajectory: Digest.nullable() });
export type Transcript = z.infer<typeof Transcript>;

const call = { generation: z.int(), call: z.string() };
const attempt = { ...call, attempt: z.int() };

export const CallOpening = z.object({
  ...call,
  role: WorkRole,
  /** The method's own names for the call, which its agent is told. */
  mode: z.string(),
  label: z.string(),
  key: Digest,
  reads: Reads,
  reason: Reason,
});

/** The two ways in which a call begins. A method may narrow the names in `opening`. */
export function openingEvents<Shape extends z.ZodRawShape>(opening: Shape) {
  return [
    z
      .object({ type: z.literal("call.requested"), ...opening })
      .describe("No earlier result serves, so an agent is needed."),
    z
      .object({ type: z.literal("call.reused"), ...opening, from: z.int(), outcome: Outcome })
      .describe("The result of generation `from` serves again."),
  ] as const;
}

/** All that happens to a call once it is open. */
export const attemptEvents = [
  z
    .object({
      type: z.literal("call.claimed"),
      ...attempt,
      launch: z.int(),
      worker: z.string(),
      claim: z.string(),
      /** The worker shares a process with its launcher, so it cannot outlive this launch. */
      attached: z.boolean(),
      limits: Limits,
    })
    .describe("A worker holds the lease. `attempt` is the fencing token."),
  z
    .object({
      type: z.literal("call.reported"),
      ...attempt,
      outcome: Outcome,
      spend: Spend,
      transcript: Transcript.nullable(),
    })
    .describe("The holder of the lease brought a result, which may be a failure."),
  z
    .object({ type: z.literal("call.lost"), ...attempt, sent: Sent.optional() })
    .describe("The lease ran out. `sent` is from its worker's last heartbeat."),
  z
    .object({ type: z.literal("call.refused"), ...attempt, spend: Spend, transcript: Transcript.nullable() })
    .describe("A result came from a replaced attempt. It counts only as spend."),
  z.object({ type: z.literal("call.ended"), ...call, outcome: Outcome }).describe("The one outcome that counts."),
] as const;

export interface AttemptRef {
  task: string;
  generation: number;
  call: string;
  attempt: number;
}

/** Unique in a run. */
export function attemptId({ task, generation, call, attempt }: AttemptRef): string {
  return `${generation}:${call}:${attempt}:${task}`;
}
