import { z } from "zod";
import { AgentSettings, Spend, Tally } from "../../../events/agent.ts";
import { Limits, Reads, Transcript } from "../../../events/call-events.ts";
import { Digest } from "../../../events/digest.ts";
import { GradeEvent, GradeMessage, Question } from "../../../events/grade/events.ts";
import { LaunchPins } from "../../../events/launch.ts";
import { RunMessage, TaskMessage } from "../../../events/message.ts";
import { Outcome, Rollout } from "../../../events/outcome.ts";
import { Arm, Mode, PromptName, Role } from "../../../events/refine/terms.ts";
import { RunEvent } from "../../../events/run-events.ts";
import { Candidate, PassInputs, TaskEvent } from "../../../events/task-events.ts";
import { LiveStep, Step } from "../../../events/trajectory.ts";

const MESSAGES = { RunMessage, TaskMessage, GradeMessage, LiveStep };
const UNIONS = { RunEvent, TaskEvent, GradeEvent };
const PARTS = {
  ...{ AgentSettings, Arm, Candidate, Digest, LaunchPins, Limits, Mode, Outcome, PassInputs },
  ...{ PromptName, Question, Reads, Role, Rollout, Spend, Step, Tally, Transcript },
};

/** One JSON Schema, whose root is a message of a run's log. Each event is in `$defs` under its type. */
export function eventSchema() {
  const metadata = z.registry<{ id: string; description?: string }>();
  for (const [id, schema] of Object.entries({ ...MESSAGES, ...UNIONS, ...PARTS })) metadata.add(schema, { id });
  for (const event of Object.values(UNIONS).flatMap(({ options }) => [...options])) {
    const id = event.shape.type.value;
    if (!event.description) throw new Error(`the event ${id} has no description`);
    metadata.add(event, { id, description: event.description });
  }
  const { $schema, $defs = {} } = z.toJSONSchema(z.object(MESSAGES), { metadata });
  return {
    $schema,
    title: "A message of a harness2 log",
    oneOf: [{ $ref: "#/$defs/RunMessage" }, { $ref: "#/$defs/TaskMessage" }],
    $defs,
  };
}
