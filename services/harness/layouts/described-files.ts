// Skills and subagents, in the forms that agents keep them.
import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import { stringify } from "yaml";
import { z } from "zod";
import { type FrontMatter, parseFrontMatter } from "../front-matter.ts";

const HEAD = /^(\s*---[ \t]*\n)([\s\S]*?)(^---[ \t]*$[\s\S]*)/m;
const TOML_STRING = String.raw`"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'`;
const TomlAgent = z.looseObject({
  name: z.string().optional(),
  description: z.string(),
  developer_instructions: z.string(),
});

export function describedBy(text: string): FrontMatter {
  const parsed = parseFrontMatter(text);
  if ("problems" in parsed) throw new Error(parsed.problems[0]);
  return parsed;
}

/** Each top-level field with the lines below it, and each comment, by its key or its text. */
function fieldsOf(head: string): Map<string, string> {
  const fields = head.split(/^(?=[^\s-])/m);
  return new Map(fields.map((field) => [/^([^#:\n]+):/.exec(field)?.[1]?.trim() ?? field, field]));
}

/** Fields other than the name and the description are the user's, and stay as the project has them. */
export function withOwnFields(text: string, before: string, needed: Record<string, string>): string {
  const [, open, head = "", rest] = HEAD.exec(text) ?? [];
  const fields = fieldsOf(head);
  for (const [key, field] of fieldsOf(HEAD.exec(before)?.[2] ?? "")) {
    if (!fields.has(key) || !["name", "description"].includes(key)) fields.set(key, field);
  }
  for (const [key, value] of Object.entries(needed)) if (!fields.has(key)) fields.set(key, stringify({ [key]: value }));
  return open + [...fields.values()].join("") + rest;
}

export function readTomlSubagent(name: string, toml: string): { text: string; unread: string[] } {
  const parsed = TomlAgent.safeParse(parse(toml));
  if (!parsed.success) throw new Error("it needs a description and developer_instructions");
  const { name: _name, description, developer_instructions: body, ...others } = parsed.data;
  const head = stringify({ name, description }, { lineWidth: 0 });
  return { text: `---\n${head}---\n${body.trim()}\n`, unread: Object.keys(others) };
}

function tomlString(text: string): string {
  const quoted = JSON.stringify(text).replaceAll("\x7f", "\\u007f");
  if (!text.includes("\n")) return quoted;
  return `""${quoted.replace(/^"|\\./g, (found) => (found === '"' ? '"\n' : found === "\\n" ? "\n" : found))}""`;
}

/** Replaces only the values that differ, so comments and other keys stay. */
export function writeTomlSubagent(name: string, text: string, before: string): string {
  const { description, body } = describedBy(text);
  const old = { ...parse(before) };
  const wanted = { name: String(old.name ?? name), description, developer_instructions: body };
  const expected = { ...old };
  let toml = before;
  for (const [key, value] of Object.entries(wanted).reverse()) {
    if (key in old && String(old[key]).trim() === value) continue;
    const line = `${key} = ${tomlString(value)}`;
    const assignment = new RegExp(`^[ \\t]*["']?${key}["']?[ \\t]*=[ \\t]*(?:${TOML_STRING})`, "m");
    toml = key in old ? toml.replace(assignment, () => line) : `${line}\n${toml}`;
    expected[key] = value;
  }
  if (!isDeepStrictEqual({ ...parse(toml) }, expected)) throw new Error("its other keys could not be kept");
  return toml;
}
