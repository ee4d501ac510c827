import { z } from "zod";

/** One observation is cut here when it is shown as evidence. */
export const MAX_OBSERVATION_CHARS = 50_000;

/**
 * One line of a trajectory, which is stored as JSON lines. Steps hold no time or random id, so equal
 * behaviour has an equal digest. `by` names the subagent that acted.
 */
export const Step = z.discriminatedUnion("type", [
  /** A `thought` is the model's reasoning, and never its reply. */
  z.object({ type: z.literal("text"), text: z.string(), by: z.string().optional(), thought: z.boolean().optional() }),
  z.object({
    type: z.literal("tool"),
    name: z.string(),
    input: z.string(),
    output: z.string(),
    failed: z.boolean(),
    by: z.string().optional(),
  }),
  /** Whole lines that a command agent printed. */
  z.object({ type: z.literal("output"), text: z.string() }),
  /** A remark of ours, such as that a hook blocked a tool. */
  z.object({ type: z.literal("note"), text: z.string() }),
]);
export type Step = z.infer<typeof Step>;

/** A step of a running attempt, as a preview: it may be cut or lost. `index` counts from 0. */
export const LiveStep = z.object({ generation: z.int(), attempt: z.int(), index: z.int(), step: Step });
export type LiveStep = z.infer<typeof LiveStep>;

/** The tools that a running attempt has called and not yet heard from. Each such list replaces the last. */
export const LiveTools = z.object({ generation: z.int(), attempt: z.int(), underWay: z.array(Step) });
export type LiveTools = z.infer<typeof LiveTools>;

/** The step with each of its texts changed. */
export function withTexts(step: Step, change: (text: string) => string): Step {
  const changed = Object.entries(step).map(([key, value]) => [
    key,
    typeof value === "string" && key !== "type" ? change(value) : value,
  ]);
  return Object.fromEntries(changed) as Step;
}
