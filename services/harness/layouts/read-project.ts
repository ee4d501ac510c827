import { join } from "node:path";
import { refusal } from "../../base/refusal.ts";
import { messageOf } from "../../base/user-error.ts";
import { ALWAYS_ON_PATHS, canonicalPath, HOOKS_PATH, skillName, subagentName } from "../surface.ts";
import type { Texts } from "../texts.ts";
import { describedBy, readTomlSubagent } from "./described-files.ts";
import { readHookSettings } from "./hook-settings.ts";
import { type Layout, pathInHarness } from "./layouts.ts";
import { plain } from "./saved-text.ts";
import { scriptPaths } from "./script-paths.ts";
import { splitInstructions } from "./sections.ts";
import { type Survey, surveyProject } from "./survey.ts";

const IMPORT = /(?<=^|\s)@[\w~./-]+\.md\b/g;

export interface Project extends Survey {
  layout: Layout;
  /** The harness that the project holds, before admission. */
  texts: Texts;
  /** Where each of its files came from. */
  sources: Map<string, string>;
  /** Of files that were read, the keys and imports that were not. */
  unreadParts: Map<string, string[]>;
}

export async function readProject(root: string, layout: Layout): Promise<Project> {
  const survey = await surveyProject(root, layout);
  const project: Project = { ...survey, layout, texts: new Map(), sources: new Map(), unreadParts: new Map() };
  const { saved, sources, texts, unread, instructions } = project;
  for (const source of saved.keys()) {
    const path = canonicalPath(pathInHarness(layout, source) ?? "");
    if (sources.has(path)) unread.set(source, `has the name of ${sources.get(path)}`);
    else if (path) sources.set(path, source);
  }
  const leave = (path: string, source: string, reason: string) => {
    unread.set(source, reason);
    sources.delete(path);
    texts.delete(path);
  };
  for (const [path, source] of sources) {
    try {
      readFile(project, path, source);
    } catch (error) {
      leave(path, source, messageOf(error).replace(/\n.*/s, ""));
    }
  }
  for (const [path, source] of sources) {
    const folder = /^skills\/[^/]+/.exec(path)?.[0];
    if (folder && !texts.has(`${folder}/SKILL.md`)) leave(path, source, "its SKILL.md was not read");
  }
  for (const [source, reason] of unread) {
    const path = canonicalPath(pathInHarness(layout, source) ?? "");
    if (ALWAYS_ON_PATHS.includes(path)) throw refusal(join(root, source), `cannot be read: ${reason}`);
  }
  if (instructions) {
    const [inward] = scriptPaths(layout, sources, "system.md");
    const text = inward(plain(saved.get(instructions) ?? ""));
    for (const [path, part] of splitInstructions(text)) texts.set(path, part);
    project.unreadParts.set(instructions, text.match(IMPORT) ?? []);
  }
  return project;
}

/** Throws the reason if the file is no component. */
function readFile({ layout, saved, sources, texts, unreadParts }: Project, path: string, source: string): void {
  const [inward] = scriptPaths(layout, sources, path);
  const text = plain(saved.get(source) ?? "");
  const [skill, subagent] = [skillName(path), subagentName(path)];
  let read: { text?: string; unread: string[] } = { text: inward(text), unread: [] };
  if (path === HOOKS_PATH && layout.instructions) read = readHookSettings(text, inward);
  if (subagent && layout.tomlSubagents) read = readTomlSubagent(subagent, inward(text));
  if (skill || subagent) {
    const { name = skill } = describedBy(read.text ?? "");
    if (skill && name !== skill) throw new Error(`its name is not its folder's; write name: ${skill}`);
    if (layout.name === "opencode" && /^mode: *["']?primary/m.test(text)) throw new Error("not a subagent");
  }
  if (read.text !== undefined) texts.set(path, read.text);
  unreadParts.set(source, read.unread);
}

export function unreadLines({ unread, unreadParts }: Project): string[] {
  const parts = [...unreadParts].filter(([, keys]) => keys.length > 0);
  return [
    ...[...unread].map(([path, reason]) => `${path} (${reason})`),
    ...parts.map(([path, keys]) => `${keys.join(", ")} in ${path}`),
  ];
}
