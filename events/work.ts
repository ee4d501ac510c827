// What coordinators and workers say to each other. None of it is truth until a coordinator has logged it.
import { z } from "zod";
import { AgentSettings, Spend, Usd } from "./agent.ts";
import { Sent, Transcript } from "./call-events.ts";
import { Digest } from "./digest.ts";
import { Outcome } from "./outcome.ts";
import { WorkRole } from "./role.ts";
import { SliceNeed, SliceRef } from "./slice.ts";

const attempt = { task: z.string(), generation: z.int(), call: z.string(), attempt: z.int() };

/** Tells workers what it takes to serve one role of a live run. */
export const Queue = z.object({
  run: z.string(),
  launch: z.int(),
  role: WorkRole,
  agent: AgentSettings,
  leaseSeconds: z.number().positive(),
});
export type Queue = z.infer<typeof Queue>;

/** A hint that an attempt waits for a worker. It may be stale or repeated. */
export const Offer = z.object(attempt);
export type Offer = z.infer<typeof Offer>;

export const ClaimCall = z.object({
  type: z.literal("claimCall"),
  ...attempt,
  /** The launch whose queue the worker judged itself fit for. */
  launch: z.int(),
  worker: z.string(),
  /** Makes a repeated claim recognisable. */
  claim: z.string(),
  attached: z.boolean(),
});
export type ClaimCall = z.infer<typeof ClaimCall>;

export const ReportCall = z.object({
  type: z.literal("reportCall"),
  ...attempt,
  outcome: Outcome,
  spend: Spend,
  transcript: Transcript.nullable(),
});
export type ReportCall = z.infer<typeof ReportCall>;

export const AskForSlice = z.object({
  type: z.literal("askForSlice"),
  ...SliceRef.shape,
  ...SliceNeed.shape,
  worker: z.string(),
  claim: z.string(),
});
export type AskForSlice = z.infer<typeof AskForSlice>;

export const WorkerCommand = z.discriminatedUnion("type", [ClaimCall, ReportCall, AskForSlice]);
export type WorkerCommand = z.infer<typeof WorkerCommand>;

export const Grant = z.object({
  type: z.literal("granted"),
  claim: z.string(),
  run: z.string(),
  ...attempt,
  /** Its role parses the rest. */
  brief: z.looseObject({ role: WorkRole }),
  agent: AgentSettings,
  /** The call may spend only the slices that it asks for. */
  sliced: z.boolean().optional(),
  /** As the launch pinned it. */
  repository: Digest.optional(),
});
export type Grant = z.infer<typeof Grant>;
export type AnyBrief = Grant["brief"];

export const Answer = z.discriminatedUnion("type", [
  Grant,
  z.object({ type: z.literal("declined"), claim: z.string() }),
  z.object({ type: z.literal("revoked"), claim: z.string() }),
  z.object({ type: z.literal("funded"), claim: z.string(), slice: z.int(), usd: Usd.nullable() }),
]);
export type Answer = z.infer<typeof Answer>;

export const Heartbeat = z.object({
  worker: z.string(),
  host: z.string(),
  concurrency: z.int(),
  /** The claims whose leases this renews. */
  claims: z.array(z.string()),
  /** By claim, so that it can be read while the call runs, and is not lost with the worker. */
  sent: z.record(z.string(), Sent).optional(),
  serves: z.array(z.object({ run: z.string(), role: WorkRole })),
  /** Queues that it passed over, and what it lacks for each. */
  lacks: z.array(z.object({ run: z.string(), role: WorkRole, problem: z.string() })),
});
export type Heartbeat = z.infer<typeof Heartbeat>;
