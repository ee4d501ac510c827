import { z } from "zod";
import { flagOf } from "../../../services/base/parsing/flag-name.ts";
import { AgentEntry, PriceEntry } from "../../../services/launch/settings/agent-entry.ts";
import { RUN_FIELDS } from "../../../services/launch/settings/run-options.ts";
import { FileValues } from "../../../services/launch/settings/settings-file.ts";
import { code, meaningAndDefault, table } from "./generated.ts";

type Schema = z.core.$ZodType;

/** The keys of a `mapping`, which lie behind its pipes. */
function shapeOf(schema: Schema): Record<string, Schema> | undefined {
  if (schema instanceof z.ZodPipe) return shapeOf(schema.in) ?? shapeOf(schema.out);
  return schema instanceof z.ZodObject ? schema.shape : undefined;
}

/** The schema's own words for what it takes, which it says when it refuses a value. */
function takes(schema: Schema): string {
  if (shapeOf(schema) || schema instanceof z.ZodRecord) return "a mapping";
  const refusal = z.safeParse(schema, {}).error?.issues[0]?.message ?? "";
  return refusal.replace(/^(must be|use) |, such as .*/g, "");
}

/** A mapping with no description of its own is listed key by key. */
function rowsOf(mapping: Schema, prefix = ""): string[][] {
  return Object.entries(shapeOf(mapping) ?? {}).flatMap(([key, optional]) => {
    const schema = optional instanceof z.ZodOptional ? optional.unwrap() : optional;
    const description = z.globalRegistry.get(schema)?.description;
    if (description) return [[code(prefix + key), takes(schema), ...meaningAndDefault(description)]];
    if (shapeOf(schema)) return rowsOf(schema, `${prefix}${key}.`);
    throw new Error(`the setting ${prefix}${key} has no description; give its schema one with .describe()`);
  });
}

export function settingsPage(): string[] {
  const heading = ["Key", "Takes", "Meaning", "Default"];
  const flags = new Map(Object.keys(RUN_FIELDS).map((key) => [code(key), code(flagOf(key))]));
  const rows = rowsOf(FileValues);
  const flagged = rows.flatMap(([key, ...rest]) => (flags.has(key) ? [[key, `${flags.get(key)}`, ...rest]] : []));
  return [
    "# Settings reference",
    "These are the keys of `harness2.yaml`. [Running](running.md#settings) explains the file, and lists the environment's variables.",
    "## Keys that a flag can also set",
    table(heading.toSpliced(1, 0, "Flag"), flagged),
    "## Other keys",
    table(
      heading,
      rows.filter(([key]) => !flags.has(key)),
    ),
    "## Keys of an agent",
    table(heading, rowsOf(AgentEntry)),
    "## Keys of a price",
    table(heading, rowsOf(PriceEntry)),
  ];
}
