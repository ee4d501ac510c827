import type { z } from "zod";
import { ShownLearnEvent } from "../../../events/learn/shown-events.ts";
import { FORMAT_VERSION, MAX_EVENTS_PER_MESSAGE } from "../../../events/message.ts";
import { SEQ_PER_MESSAGE } from "../../../services/projections/events.ts";
import { streams, subjects, token } from "../../../services/store/names.ts";
import { eventSchema } from "./event-schema.ts";
import { code, type Files, table, withBlocks } from "./generated.ts";

type Schema = z.core.JSONSchema.JSONSchema;

/** Stand-ins that `token` leaves as they are, and that `pattern` then turns into capitals. */
const [RUN, TASK, CALL, DIGEST] = ["-run-", "-task-", "-call-", "-digest-"];
const pattern = (name: string): string => code(name.replace(/-(\w+)-/g, (_, word) => word.toUpperCase()));

function subjectTable(): string {
  const rows = [
    [streams.log(RUN), subjects.log(RUN, null), "`RunMessage`: [the run's own events](#run-events)"],
    [streams.log(RUN), subjects.log(RUN, TASK), "`TaskMessage`: [one task's events](#task-events)"],
    [streams.grades, subjects.grades(RUN), "`GradeRunMessage` or `GradeMessage`: [the grade log](#grades)"],
    [streams.live, subjects.live(RUN, TASK, CALL), "`LiveStep`: [a step of a running call](#live-steps)"],
    [streams.blobs(RUN), subjects.blob(RUN, DIGEST), "[A blob](#blobs), by its SHA-256"],
  ];
  return table(
    ["Stream", "Subject", "Holds"],
    rows.map(([stream, subject, holds]) => [pattern(stream), pattern(subject), holds]),
  );
}

function tokenTable(): string {
  const rows = ["tax/q1-return", "Run_2.b", "café"].map((id) => [code(id), code(token(id))]);
  return table(["Id", "Token"], [...rows, ["`a`, 101 times", code(token("a".repeat(101)))]]);
}

function envelope(): string {
  const fields = [
    ["`version`", `The format, which is ${FORMAT_VERSION}`],
    ["`method`", "The `name` and `version` of the method whose events it holds"],
    ["`time`", "Milliseconds since 1970, on the deciding coordinator's clock"],
    ["`previous`", "The SHA-256, in hex, of the bytes of the message before it on its subject; null for the first"],
    ["`task`", "The task's id as it is written, or null on the run's subject"],
    ["`events`", `1 to ${MAX_EVENTS_PER_MESSAGE} maps, each with a \`type\` and that type's fields`],
  ];
  const seq = `An event's \`seq\` is its message's stream sequence × ${SEQ_PER_MESSAGE} + its index in \`events\`, from 0.`;
  return `${table(["Field", "Holds"], fields)}\n\n${seq}`;
}

const nameIn = ({ $ref = "" }: Schema): string => $ref.replace("#/$defs/", "");

function typeOf(schema: Schema): string {
  if (schema.$ref) return nameIn(schema);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum || "const" in schema) return (schema.enum ?? [schema.const]).map((word) => `"${word}"`).join(" or ");
  if (schema.type === "array") return `${typeOf(schema.items as Schema)}[]`;
  return [schema.type].flat().join(" or ");
}

function fieldsOf({ properties = {}, required = [] }: Schema, omitted: string[]): string {
  return Object.entries(properties)
    .filter(([name]) => !omitted.includes(name))
    .map(([name, field]) => `${code(name)} ${required.includes(name) ? "" : "optional "}${typeOf(field as Schema)}`)
    .join(", ");
}

function eventRow(definitions: Record<string, Schema>, type: string, omitted: string[]): string[] {
  const event = definitions[type];
  return [code(type), String(event.description), fieldsOf(event, ["type", ...omitted])];
}

function eventTable(definitions: Record<string, Schema>, union: string, omitted: string[] = []): string {
  const rows = (definitions[union].oneOf ?? []).map((event) => eventRow(definitions, nameIn(event), omitted));
  return table(["Type", "Meaning", "Fields"], rows);
}

export function eventFiles(): Files {
  const schema = eventSchema();
  const blocks = {
    subjects: subjectTable(),
    tokens: tokenTable(),
    envelope: envelope(),
    "run events": eventTable(schema.$defs, "RunEvent"),
    "task events": eventTable(schema.$defs, "TaskEvent", ["generation"]),
    "grade events": table(["Type", "Meaning", "Fields"], [eventRow(schema.$defs, "questions.set", [])]),
    "compare events": table(["Type", "Meaning", "Fields"], [eventRow(schema.$defs, "sides.compared", ["generation"])]),
    "learn events": table(
      ["Type", "Meaning", "Fields"],
      ShownLearnEvent.options.map(({ shape }) => eventRow(schema.$defs, shape.type.value, ["generation"])),
    ),
    "live step": `Its fields are ${fieldsOf(schema.$defs.LiveStep, [])}.`,
  };
  return {
    "docs/events.md": withBlocks("docs/events.md", blocks),
    "docs/events.schema.json": `${JSON.stringify(schema, null, 2)}\n`,
  };
}
