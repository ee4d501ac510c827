import { z } from "zod";
import { callEvents } from "./call-events.ts";
import { Digest } from "./digest.ts";
import { LaunchPins } from "./launch.ts";
import { Rollout } from "./outcome.ts";
import { AgentName, Arm, Mode, PinnedTask, PromptName } from "./refine/terms.ts";

/** What one pass over a task works from. Agents appear by the digest of the settings that shape their answers. */
export const PassInputs = LaunchPins.pick({
  k: true,
  modes: true,
  control: true,
  pool: true,
  rules: true,
  harness: true,
  prompts: true,
  library: true,
  retry: true,
}).extend({ task: PinnedTask, agents: z.record(AgentName, Digest) });
export type PassInputs = z.infer<typeof PassInputs>;

export const TaskStatus = z.enum(["ok", "partial", "base-failed"]);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const Candidate = z.object({ label: z.string(), harness: Digest, rollout: Rollout });
export type Candidate = z.infer<typeof Candidate>;

const pass = { generation: z.int() };
const mode = { ...pass, mode: Mode };
const arm = { ...pass, mode: Arm };

export const TaskEvent = z.discriminatedUnion("type", [
  z
    .object({
      type: z.literal("pass.opened"),
      ...pass,
      launch: z.int(),
      inputs: PassInputs,
      reasons: z.array(z.string()),
      /** Keys of earlier results whose blobs failed their check, or that show grading text added since. */
      damaged: z.array(Digest),
    })
    .describe("A new pass over the task starts fresh machines."),
  z
    .object({ type: z.literal("pass.kept"), ...pass, launch: z.int(), stale: z.array(z.string()) })
    .describe("A launch keeps the pass, finished or not. `stale` lists the changes that --keep-stale overrode."),
  z
    .object({ type: z.literal("library.pinned"), ...mode, library: Digest.nullable() })
    .describe("The task's turn has come in this mode, and these are the entries it reads."),
  z
    .object({
      type: z.literal("stage.started"),
      ...mode,
      label: z.string(),
      role: z.enum(["proposer", "composer"]),
      prompt: PromptName,
      round: z.int(),
      start: Digest,
      /** Labels of the stages that it is shown. */
      sees: z.array(z.string()),
    })
    .describe("A proposal or a composition begins."),
  z
    .object({
      type: z.literal("stage.ended"),
      ...mode,
      label: z.string(),
      start: Digest,
      harness: Digest,
      notes: Digest.nullable(),
      attempts: z.int(),
      /** The problems of each rejected attempt. */
      rejections: z.array(z.array(z.string())),
      /** Why the stage fell back, or null if it did not. */
      error: z.string().nullable(),
      callFailed: z.boolean(),
      rollout: Rollout,
    })
    .describe("A stage has its harness, and that harness has been rolled out."),
  z.object({ type: z.literal("selection.started"), ...arm, pool: z.array(Candidate) }).describe("The finals are in."),
  z
    .object({
      type: z.literal("selection.made"),
      ...arm,
      ok: z.boolean(),
      chosen: z.object({ label: z.string(), harness: Digest, output: Digest }).nullable(),
      fallback: z.boolean(),
      trivial: z.boolean(),
      /** The selector's reason, or what went wrong. */
      why: z.string(),
      ids: z.record(z.string(), z.string()),
      dropped: z.array(z.object({ label: z.string(), cause: z.string() })),
    })
    .describe("One output is chosen, or none could be."),
  z
    .object({
      type: z.literal("mode.ended"),
      ...mode,
      ok: z.boolean(),
      lesson: Digest.nullable(),
      errors: z.array(z.string()),
    })
    .describe("A mode is over, and its lesson, if any, is in the library."),
  z
    .object({ type: z.literal("task.ended"), ...pass, status: TaskStatus, errors: z.array(z.string()) })
    .describe("The pass is over."),
  z
    .object({ type: z.literal("task.halted"), ...pass, reason: z.string() })
    .describe("A logged event did not fit the machines. The next launch starts a new pass."),
  ...callEvents,
]);
export type TaskEvent = z.infer<typeof TaskEvent>;
export type TaskEventOf<Type extends TaskEvent["type"]> = Extract<TaskEvent, { type: Type }>;
