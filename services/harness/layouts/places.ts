import type { Origin } from "../origin.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH, PROJECT_FOLDER, skillFolder, subagentName } from "../surface.ts";
import { geminiSubagentName } from "./gemini.ts";
import { AGENT_LAYOUTS, SCRIPTS_FOLDER } from "./layouts.ts";

/** Where a file of a harness, or a skill's folder, lies in the project. */
export function placeOf({ layout, places }: Pick<Origin, "layout" | "places">, path: string): string {
  const { instructions, skills, subagents, hooks } = AGENT_LAYOUTS[layout];
  const moved = (key: string) => (Object.hasOwn(places, key) ? places[key] : undefined);
  if (ALWAYS_ON_PATHS.includes(path)) return moved("system.md") ?? instructions[0];
  if (path === HOOKS_PATH) return hooks;
  if (path.startsWith(PROJECT_FOLDER)) return path.slice(PROJECT_FOLDER.length);
  const skill = skillFolder(`${path}/`)?.slice(0, -1);
  if (skill) return (moved(skill) ?? skill.replace("skills", skills[0])) + path.slice(skill.length);
  const subagent = subagentName(path);
  if (subagent && layout === "gemini") return moved(path) ?? `${subagents[0]}/${geminiSubagentName(subagent)}.md`;
  if (subagent) return moved(path) ?? `${subagents[0]}/${subagent}.${layout === "codex" ? "toml" : "md"}`;
  return moved(path) ?? path.replace(/^scripts/, SCRIPTS_FOLDER);
}
