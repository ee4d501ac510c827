import { posix } from "node:path";
import { z } from "zod";
import type { Files } from "../../base/blobs/folder.ts";
import { readComponents } from "../components.ts";
import { hooksIn } from "../hooks.ts";
import { AGENT_LAYOUTS } from "../layouts/layouts.ts";
import { type Origin, originOf } from "../origin.ts";
import { placedFiles, placedPath } from "../placement.ts";
import { textAt } from "../texts.ts";
import { geminiHooks, geminiRules, geminiServers } from "./gemini-settings.ts";
import { portableHooks, projectHooks } from "./hook-entries.ts";
import type { LoadedHarness } from "./loaded-harness.ts";
import { mcpServersOf } from "./mcp-servers.ts";
import { projectGuidance } from "./project-guidance.ts";
import { nestedSkills, projectSkills, projectSubagents } from "./project-skills.ts";
import { CLAUDE_SETTINGS, CODEX_SETTINGS, settingsOf } from "./settings-files.ts";
import { projectRules } from "./tool-rules.ts";

const Variables = z.record(z.string(), z.coerce.string());

/** The harness's files at the places where the built-in solver finds them. */
export function asProject(harness: Files): Files {
  return new Map([...placedFiles(harness, "builtin")].map(([place, { bytes }]) => [place, bytes]));
}

export function readLoaded(harness: Files): LoadedHarness {
  const origin = originOf(harness);
  return origin ? fromProject(harness, origin) : fromPortable(harness);
}

function fromPortable(harness: Files): LoadedHarness {
  const { alwaysOn, skills, subagents, scripts, hooks } = readComponents(harness);
  const placed = (path: string) => placedPath(harness, path);
  return {
    isNative: false,
    guidance: alwaysOn,
    skills: skills.map((skill) => ({ ...skill, folder: posix.dirname(placed(skill.path)), hooks: [] })),
    subagents: subagents.map((subagent) => ({ ...subagent, rules: [], hooks: [], skills: [] })),
    scripts: scripts.map(placed),
    hooks: portableHooks(hooks),
    rules: [],
    servers: [],
    variables: {},
  };
}

function fromProject(harness: Files, origin: Origin): LoadedHarness {
  const [project, components] = [asProject(harness), readComponents(harness)];
  const isGemini = origin.layout === "gemini";
  const variables = [
    ...settingsOf(
      project,
      [CODEX_SETTINGS],
      "shell_environment_policy",
      z.object({ set: Variables }).transform(({ set }) => set),
    ),
    ...settingsOf(project, CLAUDE_SETTINGS, "env", Variables),
  ];
  return {
    isNative: true,
    guidance: [...projectGuidance(project, origin), ...nestedSkills(project, origin)],
    skills: projectSkills(project, origin, components),
    subagents: projectSubagents(project, origin, components),
    // A skill tells of its own scripts.
    scripts: components.scripts.filter((path) => path.startsWith("scripts/")).map((path) => placedPath(harness, path)),
    hooks: [
      ...(isGemini ? geminiHooks(project) : projectHooks(project, origin.plugins)),
      // OpenCode has no hooks of its own, so its layout keeps portable ones.
      ...portableHooks(hooksIn(textAt(project, AGENT_LAYOUTS.opencode.hooks))),
    ],
    rules: isGemini ? geminiRules(project) : projectRules(project),
    servers: isGemini ? geminiServers(project) : mcpServersOf(project, origin.plugins),
    variables: Object.assign({}, ...variables.map(({ value }) => value)),
  };
}
