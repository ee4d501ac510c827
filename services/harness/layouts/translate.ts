// A harness for an agent that it was not written for.

import { posix } from "node:path";
import type { Files } from "../../base/blobs/folder.ts";
import { isWithin } from "../../base/paths.ts";
import { type DescribedComponent, readComponents } from "../components.ts";
import { readFrontMatter } from "../front-matter.ts";
import type { Hook } from "../hooks.ts";
import { type AgentLayoutName, Origin } from "../origin.ts";
import { plain } from "../saved-text.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH, PROJECT_FOLDER, skillFolder, skillName } from "../surface.ts";
import { isText, savedText } from "../texts.ts";
import { withFrontMatter } from "./described-files.ts";
import { GEMINI_SETTINGS, geminiSubagentName, matcherFor } from "./gemini.ts";
import { hooksText, mapHooks, readHookSettings } from "./hook-settings.ts";
import { type LaidOut, layOut } from "./lay-out.ts";
import { AGENT_LAYOUTS, type AgentLayout } from "./layouts.ts";
import { importsIn } from "./named-files.ts";
import { placeOf } from "./places.ts";
import {
  geminiInstructionNames,
  geminiInstructions,
  geminiSkillSwitch,
  openCodeInstructions,
} from "./settings-files.ts";

const EXPORTS: Partial<Record<AgentLayoutName, string>> = {
  "claude-code": 'export CLAUDE_PROJECT_DIR="$PWD"; ',
  gemini: 'export GEMINI_PROJECT_DIR="$PWD" GEMINI_CWD="$PWD" CLAUDE_PROJECT_DIR="$PWD"; ',
};

/**
 * The harness as the agent of `layout` loads it. The origin's files stay at their own paths, so that every path that
 * their text names still leads somewhere.
 */
export function layOutFor(harness: Files, origin: Origin | undefined, layout: AgentLayout): LaidOut {
  const own: LaidOut = origin ? layOut(harness, origin) : new Map();
  const isOwn = origin?.layout === layout.name;
  const { skills: all, subagents, hooks } = readComponents(harness);
  const target = Origin.parse({ layout: layout.name });
  const parts: Files = new Map();
  const put = (path: string, text: string | undefined) => text && parts.set(path, Buffer.from(text));

  const isOn = origin?.layout === "gemini" ? geminiSkillSwitch(savedText(own.get(GEMINI_SETTINGS)?.bytes)) : () => true;
  const skills = all.filter(({ name }) => isOwn || isOn(name));
  for (const skill of skills) {
    const folder = skillFolder(skill.path) ?? "";
    const place = origin && placeOf(origin, folder.slice(0, -1));
    const isFound = place !== undefined && isWhereItLooks(layout, place, origin);
    if (isOwn && isFound) continue;
    if (isFound) target.places[folder.slice(0, -1)] = place;
    for (const [path, bytes] of harness) {
      if (!path.startsWith(folder)) continue;
      const was = origin && own.get(placeOf(origin, path));
      parts.set(path, was?.bytes ?? bytes);
      if (was) target.executable[placeOf(target, path)] = was.executable;
    }
    put(skill.path, plainly(skill, savedText(parts.get(skill.path)), { name: skillName(skill.path) }));
  }
  if (isOwn) return new Map([...layOut(parts, target), ...own]);

  // Its agent keeps such a skill from the model, and this one may not know how.
  const offered = new Set(skills.map(({ path }) => path));
  for (const [place, { from }] of own) if (skillName(from) && !offered.has(from)) own.delete(place);
  for (const subagent of subagents) {
    const spelled = subagent.name.replace(/[^\p{L}\p{N}_-]+/gu, "-");
    const name = layout.name === "gemini" ? geminiSubagentName(spelled) : spelled;
    const fields = { name, ...(layout.name === "opencode" && { mode: "subagent" }) };
    put(`subagents/${name}.md`, plainly(subagent, savedText(harness.get(subagent.path)), fields));
  }
  if (origin) {
    put("system.md", instructionsOf(own, origin));
    put(HOOKS_PATH, withProjectVariable(own, origin));
    for (const [folder, bytes] of nestedInstructionsOf(own, origin)) {
      const twin = `${folder}/${layout.instructions[0]}`;
      if (!own.has(twin) && !/(?:^|\/)\./.test(folder)) parts.set(PROJECT_FOLDER + twin, bytes);
    }
    const settings = own.get(layout.hooks);
    if (settings && parts.has(HOOKS_PATH)) parts.set(PROJECT_FOLDER + layout.hooks, settings.bytes);
  } else {
    for (const [path, bytes] of harness) {
      const isHelper = skillFolder(path) && !skillName(path);
      if (ALWAYS_ON_PATHS.includes(path) || path.startsWith("scripts/") || isHelper) parts.set(path, bytes);
    }
    put(HOOKS_PATH, hooksText(hooks));
  }
  return new Map([...own, ...layOut(parts, target)]);
}

function isWhereItLooks(layout: AgentLayout, place: string, origin: Origin | undefined): boolean {
  if (layout.name === "gemini" && origin?.layout !== "gemini") return layout.skills.includes(posix.dirname(place));
  if (layout.skills.some((folder) => isWithin(place, folder))) return true;
  if (origin?.layout !== layout.name) return false;
  // OpenCode's settings may name more folders. Only Claude Code loads a plugin's.
  const isOfPlugin = origin.plugins.some((plugin) => isWithin(place, posix.join(plugin, "skills")));
  return layout.name === "claude-code" ? isOfPlugin : layout.name === "opencode" && !isOfPlugin;
}

/** Front matter is written anew, since each agent gives the other fields a meaning of its own. */
function plainly({ name, description }: DescribedComponent, text: string, fields: object): string {
  return withFrontMatter({ name, description: description || name, ...fields }, readFrontMatter(text).body);
}

/** By folder below the top. Gemini CLI reads all of a folder's, so those are joined. */
function nestedInstructionsOf(own: LaidOut, origin: Origin): Files {
  const nested: Files = new Map();
  if (origin.layout !== "gemini") {
    for (const [place, { bytes }] of own)
      if (/\/(?:CLAUDE|AGENTS)\.md$/.test(place)) nested.set(posix.dirname(place), bytes);
    return nested;
  }
  const text = (place: string) => savedText(own.get(place)?.bytes);
  for (const { place, folder } of geminiInstructions({ text }, [...own.keys()])) {
    const texts = [savedText(nested.get(folder)), plain(text(place))].filter(Boolean);
    if (folder !== ".") nested.set(folder, Buffer.from(texts.join("\n")));
  }
  return nested;
}

/** The instruction file, and after it all that its own agent would have loaded with it. */
function instructionsOf(own: LaidOut, origin: Origin): string {
  const main = placeOf(origin, "system.md");
  const textAt = (place: string) => {
    const bytes = own.get(place)?.bytes;
    return bytes && isText(bytes) ? plain(savedText(bytes)) : "";
  };
  const isLoaded = (place: string) => /^(?:CLAUDE\.local|\.claude\/(?:CLAUDE|rules\/.*))\.md$/.test(place);
  const places = new Set([main]);
  if (origin.layout === "opencode")
    for (const place of openCodeInstructions({ text: textAt }, [...own.keys()])) places.add(place);
  if (origin.layout === "gemini") for (const place of geminiInstructionNames({ text: textAt })) places.add(place);
  if (origin.layout === "claude-code") for (const place of [...own.keys()].filter(isLoaded).sort()) places.add(place);
  if (origin.layout === "claude-code" || origin.layout === "gemini") {
    // The set grows while it is walked, and each place enters it once.
    for (const place of places) for (const imported of importsIn(place, textAt(place))) places.add(imported);
  }
  const others = [...places]
    .filter((place) => place !== main && textAt(place).trim())
    .map((place) => {
      const { fields, body } = readFrontMatter(textAt(place));
      const scope = fields.paths ? `, for files that match ${[fields.paths].flat().join(", ")}` : "";
      return `From ${place}${scope}:\n\n${body}\n`;
    });
  return [textAt(main), ...others].filter(Boolean).join("\n");
}

/** Only Claude Code and Gemini CLI set their variables. The others start a hook at the project's top. */
function withProjectVariable(own: LaidOut, origin: Origin): string | undefined {
  const place = AGENT_LAYOUTS[origin.layout].hooks;
  const hooks = readHookSettings(savedText(own.get(place)?.bytes), place);
  const translated = (hook: Hook): Hook => ({
    ...hook,
    matcher: origin.layout === "gemini" ? matcherFor("claude", hook.matcher) : hook.matcher,
    command: (EXPORTS[origin.layout] ?? "") + hook.command,
  });
  return hooksText(mapHooks((event) => hooks[event].map(translated)));
}
