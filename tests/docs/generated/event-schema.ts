import { z } from "zod";
import { AgentSettings, Spend, Tally } from "../../../events/agent.ts";
import { Limits, Transcript } from "../../../events/call-events.ts";
import { CompareEvent, CompareInputs, ComparePins, CompareRunEvent } from "../../../events/compare/events.ts";
import { Digest } from "../../../events/digest.ts";
import { GradeEvent, GradeInputs, GradeRunEvent, Question } from "../../../events/grade/events.ts";
import { LaunchPins, MethodId } from "../../../events/launch.ts";
import { LearnEvent, LearnInputs, LearnPins, LearnRunEvent } from "../../../events/learn/events.ts";
import { Draft, LearningPart, PartOutcome } from "../../../events/learn/parts.ts";
import { messagesOf } from "../../../events/message.ts";
import { Outcome, Rollout } from "../../../events/outcome.ts";
import { Reason } from "../../../events/reason.ts";
import { Candidate, RefineEvent, RefineInputs, RefineOpening, RefineRunEvent } from "../../../events/refine/events.ts";
import { ShownRunEvent, ShownTaskEvent } from "../../../events/refine/shown-events.ts";
import { Arm, Mode, PromptName, Role } from "../../../events/refine/terms.ts";
import { CODES_OF } from "../../../events/shown.ts";
import { LiveStep, Step } from "../../../events/trajectory.ts";

/** A method's events as they are stored. Refine's have schemas of their own, which the package exports. */
function asStored(event, Pins) {
  const shape = Object.entries(event.shape).flatMap(([name, field]) => {
    const codes = CODES_OF.get(name);
    if (!codes) return [[name, field]];
    const text = field instanceof z.ZodArray ? z.array(z.string()) : z.string().nullable();
    return [
      [name, text],
      [codes, field],
    ];
  });
  const pins = event.shape.pins && { pins: Pins.extend({ methodVersion: z.int() }), machineVersion: z.int() };
  return z.object({ ...Object.fromEntries(shape), ...pins });
}

const unionOf = ({ options }, Pins = LaunchPins) =>
  z.discriminatedUnion(
    "type",
    options.map((event) => asStored(event, Pins)),
  );
const UNIONS = {
  RunEvent: ShownRunEvent,
  TaskEvent: ShownTaskEvent,
  GradeRunEvent: unionOf(GradeRunEvent),
  GradeEvent: unionOf(GradeEvent),
  CompareRunEvent: unionOf(CompareRunEvent, ComparePins),
  CompareEvent: unionOf(CompareEvent),
  LearnRunEvent: unionOf(LearnRunEvent, LearnPins),
  LearnEvent: unionOf(LearnEvent),
};
const [main, grades, compare, learn] = [
  messagesOf(UNIONS.RunEvent, UNIONS.TaskEvent),
  messagesOf(UNIONS.GradeRunEvent, UNIONS.GradeEvent),
  messagesOf(UNIONS.CompareRunEvent, UNIONS.CompareEvent),
  messagesOf(UNIONS.LearnRunEvent, UNIONS.LearnEvent),
];
const MESSAGES = {
  RunMessage: main.run,
  TaskMessage: main.task,
  GradeRunMessage: grades.run,
  GradeMessage: grades.task,
  CompareRunMessage: compare.run,
  CompareMessage: compare.task,
  LearnRunMessage: learn.run,
  LearnMessage: learn.task,
  LiveStep,
};
const PARTS = {
  ...{ AgentSettings, Arm, Candidate, Digest, LaunchPins: ShownRunEvent.options[0].shape.pins, Limits, Mode, Outcome },
  ...{ PassInputs: RefineInputs, CompareInputs, GradeInputs, MethodId, Reason, Reads: RefineOpening.shape.reads },
  ...{ PromptName, Question, Role, Rollout, Spend, Step, Tally, Transcript },
  ...{ Draft, LearnInputs, LearningPart, PartOutcome },
};
const DESCRIPTIONS = new Map(
  [LearnEvent, RefineRunEvent, RefineEvent, GradeRunEvent, CompareEvent].flatMap(({ options }) =>
    options.map((event) => [event.shape.type.value, event.description]),
  ),
);

/** One JSON Schema, whose root is a message of a run's log. Each event is in `$defs` under its type. */
export function eventSchema() {
  const metadata = z.registry<{ id: string; description?: string }>();
  for (const [id, schema] of Object.entries({ ...MESSAGES, ...UNIONS, ...PARTS })) metadata.add(schema, { id });
  const named = new Set<string>();
  for (const [union, event] of Object.entries(UNIONS).flatMap(([name, { options }]) =>
    options.map((event) => [name, event]),
  )) {
    const type = event.shape.type.value;
    const description = DESCRIPTIONS.get(type);
    if (!description) throw new Error(`the event ${type} has no description`);
    // Where another method has its own form of an event.
    const method = union.replace(/(Run)?Event$/, "").toLowerCase();
    metadata.add(event, { id: named.has(type) ? `${method}.${type}` : type, description });
    named.add(type);
  }
  const { $schema, $defs = {} } = z.toJSONSchema(z.object(MESSAGES), { metadata });
  return {
    $schema,
    title: "A message of a harness2 log",
    anyOf: ["RunMessage", "TaskMessage", "CompareRunMessage", "CompareMessage", "LearnRunMessage", "LearnMessage"].map(
      (name) => ({
        $ref: `#/$defs/${name}`,
      }),
    ),
    $defs,
  };
}
