// Skills and subagents, in the forms that agents keep them.

import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import { stringify } from "yaml";
import { z } from "zod";
import { tryParse } from "../../base/failures.ts";
import { joinFrontMatter, readFrontMatter, splitFrontMatter } from "../front-matter.ts";
import type { AgentLayoutName } from "../origin.ts";
import { plain, savedLike } from "../saved-text.ts";
import { skillName, subagentName } from "../surface.ts";
import { geminiSubagentName, isGeminiSubagentField } from "./gemini.ts";

const TOML_STRING = String.raw`"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'`;
const TomlAgent = z.looseObject({
  name: z.string().optional(),
  description: z.string(),
  developer_instructions: z.string(),
});

export function withFrontMatter(fields: object, body: string): string {
  return `---\n${stringify(fields, { lineWidth: 0 })}---\n${body.trim()}\n`;
}

/** A new skill or subagent, with the fields that the agent needs to load it as one. Any other file stays as it is. */
export function withNeededFields(path: string, text: string, layout: AgentLayoutName): string {
  const name = skillName(path) ?? subagentName(path)?.replaceAll("/", "-");
  if (!name) return text;
  const file = splitFrontMatter(text);
  if (layout === "gemini" && subagentName(path)) {
    const fields = Object.entries(readFrontMatter(text).fields);
    for (const [key, value] of fields) if (!isGeminiSubagentField(key, value)) file.sources.delete(key);
    const given = String(readFrontMatter(text).fields.name ?? name);
    if (given !== geminiSubagentName(given)) file.sources.set("name", stringify({ name: geminiSubagentName(given) }));
  }
  const needed = { name, ...(layout === "opencode" && subagentName(path) && { mode: "subagent" }) };
  for (const [key, value] of Object.entries(needed)) {
    if (!file.sources.has(key)) file.sources.set(key, stringify({ [key]: value }));
  }
  return joinFrontMatter(file);
}

/** A Codex subagent as Markdown, with its other keys as front matter. Undefined if the file is no subagent. */
export function readTomlSubagent(toml: string): string | undefined {
  const { data } = TomlAgent.safeParse(tryParse(() => parse(plain(toml))).data);
  if (!data) return undefined;
  const { developer_instructions: body, ...fields } = data;
  return withFrontMatter(JSON.parse(JSON.stringify(fields)), body);
}

function tomlString(text: string): string {
  const quoted = JSON.stringify(text).replaceAll("\x7f", "\\u007f");
  if (!text.includes("\n")) return quoted;
  return `""${quoted.replace(/^"|\\./g, (found) => (found === '"' ? '"\n' : found === "\\n" ? "\n" : found))}""`;
}

/** Between the quotes that the old value had, if the text can stand there, so that its other lines keep their bytes. */
function quotedLike(old: string, text: string): string {
  const open = /^(?:"""|''')\n?|^./.exec(old)?.[0] ?? "";
  const spellings = [text, text.replaceAll("\\", "\\\\")].map((inner) => open + inner + open.trim());
  return spellings.find((quoted) => tryParse(() => parse(`a = ${quoted}`)).data?.a === text) ?? tomlString(text);
}

/** Replaces only the values that differ, so comments and other keys stay. */
export function writeTomlSubagent(name: string, text: string, saved: string): string {
  const { fields, body } = readFrontMatter(text);
  const before = plain(saved);
  const old = { ...parse(before) };
  const wanted = {
    ...((fields.name !== undefined || !saved) && { name: String(fields.name ?? name) }),
    description: String(fields.description ?? "").trim(),
    developer_instructions: body,
  };
  const expected = { ...old };
  let toml = before;
  for (const [key, value] of Object.entries(wanted).reverse()) {
    if (key in old && plain(String(old[key])).trim() === value) continue;
    const was = String(old[key] ?? "");
    const spaced = was.replace(/\S(?:[\s\S]*\S)?|$/, () => value);
    const assignment = new RegExp(`^([ \\t]*["']?${key}["']?[ \\t]*=[ \\t]*)(${TOML_STRING})`, "m");
    toml =
      key in old
        ? toml.replace(assignment, (_, start: string, quoted: string) => start + quotedLike(quoted, spaced))
        : `${key} = ${tomlString(spaced)}\n${toml}`;
    expected[key] = spaced;
  }
  if (!isDeepStrictEqual({ ...parse(toml) }, expected)) throw new Error("its other keys could not be kept");
  return savedLike(saved, toml);
}
