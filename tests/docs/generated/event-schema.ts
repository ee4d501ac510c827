import { z } from "zod";
import { AgentSettings, Spend, Tally } from "../../../events/agent.ts";
import { Limits, Transcript } from "../../../events/call-events.ts";
import { Digest } from "../../../events/digest.ts";
import { GradeEvent, GradeInputs, GradeRunEvent, Question } from "../../../events/grade/events.ts";
import { gradeVocabulary } from "../../../events/grade/vocabulary.ts";
import { LaunchPins, MethodId } from "../../../events/launch.ts";
import { Outcome, Rollout } from "../../../events/outcome.ts";
import { Reason } from "../../../events/reason.ts";
import {
  Candidate,
  RefineEvent,
  RefineInputs,
  RefineOpening,
  RefinePins,
  RefineRunEvent,
} from "../../../events/refine/events.ts";
import { Arm, Mode, PromptName, Role } from "../../../events/refine/terms.ts";
import { refineVocabulary } from "../../../events/refine/vocabulary.ts";
import { LiveStep, Step } from "../../../events/trajectory.ts";

const { run: RunMessage, task: TaskMessage } = refineVocabulary;
const MESSAGES = {
  RunMessage,
  TaskMessage,
  GradeRunMessage: gradeVocabulary.run,
  GradeMessage: gradeVocabulary.task,
  LiveStep,
};
const UNIONS = { RunEvent: RefineRunEvent, TaskEvent: RefineEvent, GradeRunEvent, GradeEvent };
const PARTS = {
  ...{ AgentSettings, Arm, Candidate, Digest, LaunchPins: RefinePins, GradePins: LaunchPins, Limits, Mode, Outcome },
  ...{ PassInputs: RefineInputs, GradeInputs, MethodId, Reason, Reads: RefineOpening.shape.reads },
  ...{ PromptName, Question, Role, Rollout, Spend, Step, Tally, Transcript },
};

/** One JSON Schema, whose root is a message of a run's log. Each event is in `$defs` under its type. */
export function eventSchema() {
  const metadata = z.registry<{ id: string; description?: string }>();
  for (const [id, schema] of Object.entries({ ...MESSAGES, ...UNIONS, ...PARTS })) metadata.add(schema, { id });
  const named = new Set<string>();
  for (const event of new Set(Object.values(UNIONS).flatMap(({ options }) => [...options]))) {
    const type = event.shape.type.value;
    if (!event.description) throw new Error(`the event ${type} has no description`);
    // Where grading has its own form of an event.
    metadata.add(event, { id: named.has(type) ? `grade.${type}` : type, description: event.description });
    named.add(type);
  }
  const { $schema, $defs = {} } = z.toJSONSchema(z.object(MESSAGES), { metadata });
  return {
    $schema,
    title: "A message of a harness2 log",
    oneOf: [{ $ref: "#/$defs/RunMessage" }, { $ref: "#/$defs/TaskMessage" }],
    $defs,
  };
}
