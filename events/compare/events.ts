import { z } from "zod";
import { AgentSettings } from "../agent.ts";
import { CallOpening } from "../call-events.ts";
import { Digest } from "../digest.ts";
import { byName, LaunchPins } from "../launch.ts";
import { Reason } from "../reason.ts";
import { launchEvents } from "../run-events.ts";
import { TaskRules } from "../task.ts";
import { PassInputs, passEvents } from "../task-events.ts";
import { type ComparePrompt, DecidedBy, FailOn, MAX_REPEATS, Side } from "./terms.ts";

/** A harness as one side has it. `draw` counts the times that its rollouts were asked for afresh. */
const Entrant = z.object({ side: Side, harness: Digest, draw: z.int().nonnegative() });
export type Entrant = z.infer<typeof Entrant>;

/** The settings that a pass reads. */
const settings = {
  /** The candidate, and then the baseline if there is one. */
  entrants: z.array(Entrant).min(1).max(Side.options.length),
  /**
   * The candidates of the launches that follow. They are rolled out and graded with this one, and then reused, so that a race
   * takes the time of one comparison and all its candidates meet the provider in the same hour.
   */
  upcoming: z.array(Entrant.omit({ side: true })).optional(),
  repeats: z.int().min(1).max(MAX_REPEATS),
  by: DecidedBy,
  rules: TaskRules,
  prompts: byName<ComparePrompt, Digest>(Digest),
};

export const ComparePins = LaunchPins.extend({
  ...settings,
  /** For people: how each entrant was named, and the size of its always-on text. */
  described: z.array(z.object({ name: z.string(), alwaysOnChars: z.int() })),
  /** By harness, the draws that are not 0. They outlast the launch, so that the newest rollouts are the ones reused. */
  draws: z.record(Digest, z.int()),
  fresh: z.boolean(),
  confidence: z.number(),
  failOn: FailOn.nullable(),
  /** Where it makes no call it is not among the agents, and is still what the judge defaults to. */
  selector: AgentSettings,
});
export type ComparePins = z.infer<typeof ComparePins>;

export const CompareInputs = PassInputs.extend(settings);
export type CompareInputs = z.infer<typeof CompareInputs>;

/** For the candidate: 1 is a win, 0 a tie and -1 a loss. */
export const Sign = z.literal([1, 0, -1]);
export type Sign = z.infer<typeof Sign>;

export const SidesCompared = z
  .object({
    type: z.literal("sides.compared"),
    generation: z.int(),
    /** For each entrant, what each repeat delivered. Null is nothing. */
    outputs: z.array(z.array(Digest.nullable())),
    /** One for each pair that was decided. Empty by grades. */
    signs: z.array(Sign),
    /** The pairs that the selector saw in both orders, and those on which the two did not agree. */
    shown: z.int(),
    disagreed: z.int(),
    /** Why the task is left out, or null if it counts. */
    reason: Reason.nullable(),
  })
  .describe("Both sides have done the task, and where the selector decides, each pair is settled.");
export type SidesCompared = z.infer<typeof SidesCompared>;

export const CompareRunEvent = z.discriminatedUnion("type", launchEvents({ pins: ComparePins }));

export const CompareEvent = z.discriminatedUnion("type", [
  ...passEvents(CompareInputs, z.enum(["ok", "partial"]), CallOpening.shape),
  SidesCompared,
]);
export type CompareEvent = z.infer<typeof CompareEvent>;
