// What travels with a harness unchanged.
import { isDeepStrictEqual } from "node:util";
import type { Files } from "../base/blobs/folder.ts";
import { joinFrontMatter, readFrontMatter, splitFrontMatter } from "./front-matter.ts";
import { originOf } from "./origin.ts";
import { briefly } from "./problems.ts";
import { savedLike } from "./saved-text.ts";
import { ORIGIN_PATH, PROJECT_FOLDER, subagentName } from "./surface.ts";
import { changedPaths, isText, savedText } from "./texts.ts";

/** Any other field may give tools, rights, hooks or another model, in this version of an agent or the next. */
export const EDITABLE_FIELDS = ["name", "description", "when_to_use", "argument-hint", "paths"];
/** These only inform people, so a file that has them may be added or removed. */
const INERT_FIELDS = ["license", "version", "author", "tags", "color", "compatibility", "metadata"];
const PROJECT_SETTINGS = /^project\/(?:.*\.(?:jsonc?|toml|rules|lock)$|(?:.*\/)?\.opencode\/plugins?\/)/;
/** Gemini CLI's sandbox, what it keeps from the model, and the agents that are no local subagents. */
const GEMINI_RIGHTS = /^project\/(?:\.geminiignore$|\.gemini\/(?:sandbox|agents\/))/;
const SKILL_SETTINGS = /^skills\/[^/]+\/(?:agents\/openai\.yaml$|\.mcp\.json$|\.claude-plugin\/|hooks\/hooks\.json$)/;
const AGENT_SETTINGS = /^project\/(?:.*\/)?(?:(?:\.mcp|settings(?:\.local)?|opencode)\.jsonc?|config\.toml)$/;
const LITERAL_SECRET =
  /(?:key|token|secret|password|authorization)"?\s*[:=]\s*["'][^"'${}\n]{12,}["']|:\/\/[^\s"'/:]+:[^\s"'/@${}]+@/i;

/** Tells why a file of this harness is carried, if it is. */
export function carriedIn(harness: Files): (path: string) => string | undefined {
  const spares = new Set(originOf(harness)?.spares.map((place) => PROJECT_FOLDER + place));
  return (path) => {
    const bytes = harness.get(path);
    if (path === ORIGIN_PATH) return "records where the harness lies in its project";
    if (spares.has(path)) return "is the project's own file";
    if ([PROJECT_SETTINGS, GEMINI_RIGHTS, SKILL_SETTINGS].some((pattern) => pattern.test(path)))
      return "holds settings that can grant rights";
    return bytes && !isText(bytes) ? "is not text" : undefined;
  };
}

/** The places of the settings that give a key, token or password itself, and not the name of a variable. */
export function settingsWithSecrets(harness: Files): string[] {
  return [...harness]
    .filter(([path, bytes]) => AGENT_SETTINGS.test(path) && LITERAL_SECRET.test(savedText(bytes)))
    .map(([path]) => path.slice(PROJECT_FOLDER.length));
}

/** The edit with all that is carried put back as `start` has it, and a problem for each thing that was not. */
export function restoreCarried(edit: Files, start: Files): { files: Files; problems: string[] } {
  const whyCarried = carriedIn(start);
  const files = new Map(edit);
  const problems: string[] = [];
  const restore = (path: string, bytes: Uint8Array | undefined, problem: string) => {
    if (bytes) files.set(path, bytes);
    else files.delete(path);
    problems.push(`${briefly(path)}: ${problem}`);
  };
  for (const path of changedPaths(start, edit)) {
    const [was, is] = [start.get(path), edit.get(path)];
    const reason = whyCarried(path);
    const changed = hasAgentFields(path) ? changedFields(savedText(was), savedText(is)) : [];
    if (reason) {
      restore(path, was, `${reason}, so an edit may not add, change or remove it; that has been undone`);
    } else if (changed.length > 0) {
      const mended = is ? Buffer.from(withCarriedFields(savedText(is), savedText(was))) : was;
      const isMended = changedFields(savedText(was), savedText(mended)).length === 0;
      const fields = `${briefly(changed.join(", "))} in its front matter can grant rights`;
      restore(
        path,
        isMended ? mended : was,
        `${fields}, so an edit may not add, change or remove that; it has been undone`,
      );
    }
  }
  return { files, problems };
}

function hasAgentFields(path: string): boolean {
  return (
    path.endsWith("/SKILL.md") || !!subagentName(path) || (path.startsWith(PROJECT_FOLDER) && path.endsWith(".md"))
  );
}

function isCarriedField(key: string, source: unknown): boolean {
  const isRestriction = /^(?:mode: *["']?subagent["']?|disable-model-invocation: *true)\s*$/.test(String(source));
  const isComment = key.endsWith("\n");
  return ![...EDITABLE_FIELDS, ...INERT_FIELDS].includes(key) && !isComment && !isRestriction;
}

/** Both the lines and their meaning are compared, since a quote in one field can swallow the next. */
function changedFields(before: string, after: string): string[] {
  const [was, is] = [before, after].map((text) => ({ ...splitFrontMatter(text), ...readFrontMatter(text) }));
  if (!was || !is) return [];
  const isWhole = !before || !after;
  const keys = new Set([was, is].flatMap(({ sources, fields }) => [...sources.keys(), ...Object.keys(fields)]));
  return [...keys].filter(
    (key) =>
      isCarriedField(key, isWhole && (was.sources.get(key) ?? is.sources.get(key))) &&
      (was.sources.get(key)?.trim() !== is.sources.get(key)?.trim() ||
        !isDeepStrictEqual(was.fields[key], is.fields[key])),
  );
}

/** `text`, with the carried fields of `before` in place of its own. */
export function withCarriedFields(text: string, before: string): string {
  const [file, old] = [splitFrontMatter(text), splitFrontMatter(before)];
  const changed = changedFields(before, text);
  for (const key of changed) {
    const source = old.sources.get(key);
    if (source) file.sources.set(key, source);
    else file.sources.delete(key);
  }
  return changed.length > 0 ? savedLike(text, joinFrontMatter(file)) : text;
}
