import { z } from "zod";
import { AgentSettings, Usd } from "./agent.ts";
import { Digest } from "./digest.ts";
import { AGENT_OF_ROLE, type WorkRole } from "./role.ts";

export const MethodId = z.object({ name: z.string(), version: z.int() });
export type MethodId = z.infer<typeof MethodId>;

export const RetryPolicy = z.object({ attempts: z.int().positive(), delaySeconds: z.number().nonnegative() });
export type RetryPolicy = z.infer<typeof RetryPolicy>;

/** Which data a benchmark's tasks came from. The revision is null for a copy that `setup` did not fetch. */
export const BenchmarkData = z.object({ name: z.string(), revision: z.string().nullable() });
export type BenchmarkData = z.infer<typeof BenchmarkData>;

/** A record that is read with whatever names it has. A name that a later release adds then breaks no stored run. */
export function byName<Name extends string, Value>(value: z.ZodType<Value>) {
  return z.record(z.string(), value) as z.ZodType as z.ZodType<Record<Name, Value>>;
}

/** Everything that a launch reads from the user's machine, fixed before any spend. A method adds its own settings. */
export const LaunchPins = z.object({
  method: MethodId,
  /** The tasks in stream order, stored as a blob. */
  tasks: Digest,
  prompts: z.record(z.string(), Digest),
  agents: z.record(z.string(), AgentSettings),
  retry: RetryPolicy,
  leaseSeconds: z.number().positive(),
  /** Null means all. */
  domainsAtOnce: z.int().positive().nullable(),
  budgetUsd: Usd.nullable(),
  /** The part of the budget that is spent, and that this log's own ledger does not hold. */
  spentElsewhereUsd: Usd.optional(),
  keepStale: z.boolean(),
  /** The results folder also gets every rollout. It is in no key, and no part of the run's identity. */
  keepRollouts: z.literal(true).optional(),
  /** For the record alone: it is in no key, and no part of the run's identity. */
  benchmark: BenchmarkData.optional(),
  /** Holds the commits of the tasks that work in a repository. It is among the main log's blobs. */
  repository: Digest.optional(),
  /** Set where this launch is one step of another method's run. */
  partOf: z.object({ method: MethodId, step: z.string() }).optional(),
  /** The part of the budget that this launch, and its judging, must leave for a later step. */
  heldBackUsd: Usd.optional(),
  /** Its tasks are only a means, and are not written to the results folder. */
  isInterim: z.literal(true).optional(),
});
export type LaunchPins = z.infer<typeof LaunchPins>;

export function agentFor({ agents }: Pick<LaunchPins, "agents">, role: WorkRole): AgentSettings {
  const agent = agents[AGENT_OF_ROLE[role]];
  if (!agent) throw new Error(`the launch has no agent for the ${role}`);
  return agent;
}

/** The method of the whole run, also where this launch is one of its parts. */
export function leadingMethod({ method, partOf }: Pick<LaunchPins, "method" | "partOf">): MethodId {
  return partOf?.method ?? method;
}
