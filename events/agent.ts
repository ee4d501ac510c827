import { z } from "zod";
import { Caps, Image } from "./container.ts";
import { Digest } from "./digest.ts";

export const Usd = z.number().nonnegative();

/** USD per million tokens. With no rate of its own, reading the cache costs as much as input, and writing it a quarter more. */
const Rates = z.strictObject({
  input: Usd,
  output: Usd,
  cacheRead: Usd.optional(),
  cacheWrite: Usd.optional(),
  /** For a cache entry that is kept for an hour. By default twice `input`. */
  cacheWriteHour: Usd.optional(),
});
export type Rates = z.infer<typeof Rates>;

export const Price = Rates.extend({
  /** Rates for all of a request whose input is above a size, in rising order. */
  longContext: z.array(Rates.extend({ aboveTokens: z.int().nonnegative() })).optional(),
  /** The table that the rates came from. Absent when the user gave them. */
  source: z.string().optional(),
});
export type Price = z.infer<typeof Price>;

export const AgentKind = z.enum(["builtin", "command", "opencode", "codex", "claude-code", "acp", "oracle", "nop"]);
export type AgentKind = z.infer<typeof AgentKind>;

/** These only prove a set of tasks. */
export function callsNoModel(kind: AgentKind | undefined): kind is "oracle" | "nop" {
  return kind === "oracle" || kind === "nop";
}

/** The kind of a call whose role needs no model and no process. No settings can name it. */
export const NO_AGENT = "none" as AgentKind;

export const ToolkitName = z.enum(["lab", "jb"]);
export type ToolkitName = z.infer<typeof ToolkitName>;

/** Programs on PATH, and modules of `python3`. */
export const Needs = z.object({ programs: z.array(z.string()).optional(), python: z.array(z.string()).optional() });
export type Needs = z.infer<typeof Needs>;

/** An agent as it travels with the work. It names credentials and never holds them. */
export const AgentSettings = z.object({
  /** Any name is read, so that a run stays open to a release that cannot start its agents. */
  kind: z.string() as z.ZodType<AgentKind>,
  /** `provider/model`. A command agent needs one only to have its tokens priced. */
  model: z.string().optional(),
  effort: z.enum(["low", "medium", "high"]).optional(),
  maxOutputTokens: z.int().positive().optional(),
  /** The most tokens that a request and its answer may have together, where that is known. */
  contextWindow: z.int().positive().optional(),
  baseUrl: z.string().optional(),
  /** Which of OpenAI's two APIs the server at `baseUrl` is asked in. */
  api: z.enum(["chat", "responses"]).optional(),
  apiKeyEnv: z.string().optional(),
  command: z.array(z.string()).optional(),
  /** The folder of files that `./` arguments name. */
  files: Digest.optional(),
  /** For an ACP agent: its own variables, and files by their path in its home. Their texts may name the gateway. */
  variables: z.record(z.string(), z.string()).optional(),
  homeFiles: z.record(z.string(), z.string()).optional(),
  /** Names of the variables that the agent's processes may see. */
  env: z.array(z.string()),
  timeoutSeconds: z.number().positive(),
  /** How long one request to the model may be silent. */
  idleSeconds: z.number().positive().optional(),
  maxTurns: z.int().positive(),
  maxUsd: Usd.optional(),
  price: Price.optional(),
  /** `none` runs its processes with the worker's own access to files and the network. */
  sandbox: z.enum(["auto", "none", "bubblewrap", "container"]),
  /** What its container starts from. */
  image: Image.optional(),
  caps: Caps.optional(),
  /** Its tasks bring their own containers and verifiers, so its worker must be able to read grading material. */
  verifies: z.literal(true).optional(),
  /** Hosts that its processes may reach, beyond the model. */
  allowHosts: z.array(z.string()).optional(),
  /** Paths of the worker's machine that its processes may read. */
  mounts: z.array(z.string()).optional(),
  /** The benchmark whose Python packages its processes get, on a worker that has them. */
  toolkit: ToolkitName.optional(),
  /** What its processes must find. A worker that lacks any passes over its calls. */
  needs: Needs.optional(),
  /** False lets an agent CLI reach its provider by itself, as signing in by subscription needs. */
  gateway: z.boolean().optional(),
});
export type AgentSettings = z.infer<typeof AgentSettings>;

/** What confines an agent's processes. */
export type Confinement = Pick<AgentSettings, "sandbox" | "image" | "caps">;

export function confinementOf({ sandbox, image, caps }: Confinement): Confinement {
  return { sandbox, ...(image && { image }), ...(caps && { caps }) };
}

/** What one attempt cost. Free is `usd: 0` and not `unknown`. */
export const Spend = z.object({
  /** The part whose price is known. */
  usd: Usd,
  /** Something may have been spent beyond `usd`: there was no price, or usage went unreported. */
  unknown: z.boolean(),
  /** The most that the unknown part can be, where the agent can tell. */
  unknownAtMostUsd: Usd.optional(),
  /** Cached tokens included. */
  inputTokens: z.int().nonnegative(),
  outputTokens: z.int().nonnegative(),
});
export type Spend = z.infer<typeof Spend>;

export const NO_SPEND: Spend = { usd: 0, unknown: false, inputTokens: 0, outputTokens: 0 };
export const UNKNOWN_SPEND: Spend = { ...NO_SPEND, unknown: true };

const count = z.int().nonnegative();

/** A sum over attempts. An attempt is priced, free or unpriced, and the three are never mixed up. */
export const Tally = z.object({
  /** What is known to have been spent, plus `assumedUsd`. */
  usd: Usd,
  /** The part of `usd` that is not measured: what is unknown is charged as the most that it can be. */
  assumedUsd: Usd,
  calls: count,
  freeCalls: count,
  unpricedCalls: count,
  inputTokens: count,
  outputTokens: count,
});
export type Tally = z.infer<typeof Tally>;

/** The setting at which an agent was stopped. */
export const Limit = z.enum(["timeoutSeconds", "maxUsd", "maxTurns"]);
export type Limit = z.infer<typeof Limit>;

export const FailureKind = z.enum([
  "error",
  "rate-limit",
  /** A refused key or an exhausted quota: no retry can help until a person acts. */
  "credentials",
  /** The worker's disk or the store's is full, which also needs a person. */
  "disk-full",
  /** Stopped from outside, through no fault of the call. */
  "interrupted",
  /** A role other than the solver reached a limit before it replied. */
  "limit",
  /** The evidence could not be built, so no agent was called. */
  "evidence",
  /** A rollout showed its task's grading text, so nothing of it may be shown or chosen. */
  "withheld",
  /** The run's budget had no more for a call under way. */
  "budget",
  /** The repository's `setup` failed, or the container could not be made, so no agent was called. */
  "setup",
]);
export type FailureKind = z.infer<typeof FailureKind>;

/**
 * The provider could not serve the call. It is `likely` where requests were lost, and `suspected` where the server
 * reported an error of its own: one bad request can cause either.
 */
export const Outage = z.enum(["certain", "likely", "suspected"]);
export type Outage = z.infer<typeof Outage>;
