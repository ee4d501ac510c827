import { z } from "zod";
import { Tally, Usd } from "./agent.ts";
import { Digest } from "./digest.ts";
import { LaunchPins } from "./launch.ts";
import { Mode } from "./refine/terms.ts";

export const StopKind = z.enum(["paused", "cancelled", "interrupted"]);
export type StopKind = z.infer<typeof StopKind>;

/** The lessons that other runs held under a library's name at launch, stored as a blob. */
export const SharedLessons = z.array(
  z.object({ run: z.string(), task: z.string(), domain: z.string(), mode: Mode, entry: Digest }),
);
export type SharedLessons = z.infer<typeof SharedLessons>;

/** The hash of the last message of every task, stored as a blob. */
export const Seal = z.array(z.object({ task: z.string(), head: Digest }));
export type Seal = z.infer<typeof Seal>;

export const RunEvent = z.discriminatedUnion("type", [
  z
    .object({
      type: z.literal("launch.started"),
      launch: z.int(),
      /** The name that this launch's coordinators answer to while they live. */
      beacon: z.string(),
      machineVersion: z.int(),
      pins: LaunchPins,
      shared: Digest.nullable(),
    })
    .describe("A run starts or resumes."),
  z
    .object({ type: z.literal("launch.stopping"), launch: z.int(), as: StopKind, reason: z.string() })
    .describe("No more calls start."),
  z
    .object({
      type: z.literal("launch.ended"),
      launch: z.int(),
      status: z.union([z.literal("done"), StopKind]),
      seal: Digest,
    })
    .describe("The launch is over, and every task's head is sealed."),
  z
    .object({
      type: z.literal("budget.reserved"),
      launch: z.int(),
      task: z.string(),
      generation: z.int(),
      call: z.string(),
      attempt: z.int(),
      usd: Usd,
    })
    .describe("Money is set aside before an attempt is offered. The attempt's own events settle it."),
  z.object({ type: z.literal("run.sealed"), seal: Digest }).describe("Every task's head is sealed for an export."),
  z
    .object({ type: z.literal("judging.charged"), total: Tally, head: Digest })
    .describe("What all judging has cost so far, and the head of the grade log. Nothing else of it is in this log."),
  z
    .object({ type: z.literal("entry.retired"), task: z.string(), mode: Mode, entry: Digest })
    .describe("From the next launch on, no task reads this library entry."),
]);
export type RunEvent = z.infer<typeof RunEvent>;
export type RunEventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;
export type Launch = RunEventOf<"launch.started">;
