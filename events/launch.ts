import { z } from "zod";
import { AgentSettings, Usd } from "./agent.ts";
import { Digest } from "./digest.ts";
import { AgentName, MAX_K, Mode, PinnedTask, PoolPolicy, PromptName, TaskRules } from "./refine/terms.ts";

export const RetryPolicy = z.object({ attempts: z.int().positive(), delaySeconds: z.number().nonnegative() });
export type RetryPolicy = z.infer<typeof RetryPolicy>;

/** The tasks of a launch in stream order, stored as a blob. */
export const TaskStream = z.array(PinnedTask);
export type TaskStream = z.infer<typeof TaskStream>;

/** Which data a benchmark's tasks came from. The revision is null for a copy that `setup` did not fetch. */
export const BenchmarkData = z.object({ name: z.string(), revision: z.string().nullable() });
export type BenchmarkData = z.infer<typeof BenchmarkData>;

/** Everything that a launch reads from the user's machine, fixed before any spend. */
export const LaunchPins = z.object({
  methodVersion: z.int(),
  k: z.int().min(1).max(MAX_K),
  modes: z.array(Mode).min(1),
  /** Adds the best-of-n arm. */
  control: z.boolean(),
  pool: PoolPolicy,
  seed: z.int().nullable(),
  tasks: Digest,
  rules: TaskRules,
  harness: Digest,
  prompts: z.record(PromptName, Digest),
  agents: z.record(AgentName, AgentSettings),
  /** False turns the library and reflection off. */
  library: z.boolean(),
  /** The name under which runs share their lessons. */
  libraryName: z.string().nullable(),
  retry: RetryPolicy,
  leaseSeconds: z.number().positive(),
  /** Null means all. */
  domainsAtOnce: z.int().positive().nullable(),
  budgetUsd: Usd.nullable(),
  keepStale: z.boolean(),
  /** For the record alone: it is in no key, and no part of the run's identity. */
  benchmark: BenchmarkData.optional(),
});
export type LaunchPins = z.infer<typeof LaunchPins>;
