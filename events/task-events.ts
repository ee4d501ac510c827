import { z } from "zod";
import { attemptEvents, CallOpening, openingEvents } from "./call-events.ts";
import { Digest } from "./digest.ts";
import { RetryPolicy } from "./launch.ts";
import { Reason } from "./reason.ts";
import { PinnedTask } from "./task.ts";

/** What one pass over a task works from. A method adds its own. Agents appear by the digest of what shapes their answers. */
export const PassInputs = z.object({
  task: PinnedTask,
  prompts: z.record(z.string(), Digest),
  agents: z.record(z.string(), Digest),
  retry: RetryPolicy,
});
export type PassInputs = z.infer<typeof PassInputs>;

const pass = { generation: z.int() };

export const PassOpened = z.object({
  type: z.literal("pass.opened"),
  ...pass,
  launch: z.int(),
  inputs: PassInputs,
  reasons: z.array(Reason),
  /** Keys of earlier results whose blobs failed their check, or that show grading text added since. */
  damaged: z.array(Digest),
});

export const PassKept = z
  .object({ type: z.literal("pass.kept"), ...pass, launch: z.int(), stale: z.array(Reason) })
  .describe("A launch keeps the pass, finished or not. `stale` lists the changes that --keep-stale overrode.");

/** Any status but `ok` is the method's own word, and makes the next launch open a new pass. */
export const TaskEnded = z.object({
  type: z.literal("task.ended"),
  ...pass,
  status: z.string(),
  errors: z.array(Reason),
});

export const TaskHalted = z
  .object({ type: z.literal("task.halted"), ...pass, reason: Reason })
  .describe("A logged event did not fit the machines. The next launch starts a new pass.");

/** The events that every method's tasks have, with a method's own inputs, statuses and names of calls. */
export function passEvents<Inputs extends z.ZodType, Status extends z.ZodType, Opening extends z.ZodRawShape>(
  inputs: Inputs,
  status: Status,
  opening: Opening,
) {
  return [
    PassOpened.extend({ inputs }).describe("A new pass over the task starts fresh machines."),
    PassKept,
    TaskEnded.extend({ status }).describe("The pass is over."),
    TaskHalted,
    ...openingEvents(opening),
    ...attemptEvents,
  ] as const;
}

const ENGINE_EVENTS = passEvents(PassInputs, z.string(), CallOpening.shape);
const ENGINE_TYPES = new Set<string>(ENGINE_EVENTS.map(({ shape }) => shape.type.value));

export type EngineTaskEvent = z.infer<(typeof ENGINE_EVENTS)[number]>;
export type TaskEventOf<Type extends EngineTaskEvent["type"]> = Extract<EngineTaskEvent, { type: Type }>;

/** An event of the engine or of a method. */
export interface TaskEvent {
  type: string;
  generation: number;
}

export function isEngineEvent(event: TaskEvent): event is EngineTaskEvent {
  return ENGINE_TYPES.has(event.type);
}

export function isEvent<Type extends EngineTaskEvent["type"]>(
  event: { type: string } | undefined,
  ...types: Type[]
): event is TaskEventOf<Type> {
  return types.includes(event?.type as Type);
}
