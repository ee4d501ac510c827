import { existsSync, readFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { AgentKind } from "../../../events/agent.ts";
import { onFile, refuseFile } from "../../base/refusal.ts";
import { AgentLayoutName, originOf } from "../origin.ts";
import { ORIGIN_PATH } from "../surface.ts";
import { GEMINI_SETTINGS } from "./gemini.ts";

export const LAYOUT_NAMES = ["portable", "opencode", "codex", "claude-code", "gemini", "original"] as const;
export type LayoutName = (typeof LAYOUT_NAMES)[number];

/** Where an agent looks for its harness. Of several places, new files go to the first. */
export interface AgentLayout {
  name: AgentLayoutName;
  /** Names at a project's top that point to this layout. */
  marks: string[];
  /** The first that is there holds the four always-on texts. */
  instructions: [string, ...string[]];
  /** Names of instruction files that are read in any folder. */
  nestedInstructions: string[];
  skills: [string, ...string[]];
  subagents: [string, ...string[]];
  hooks: string;
  /** The agent's own folders, which travel whole. */
  folders: string[];
  /** Files and folders that it loads even if git ignores them. */
  loaded: string[];
}

/** No agent CLI has a folder for scripts. In this one they keep the path by which a harness's text names them. */
export const SCRIPTS_FOLDER = "harness/scripts";
/** The portable layout's names for the files that the `original` one calls otherwise. */
export const ORIGINAL_NAMES = { "systemprompt.md": "system.md", "longtermmemory.md": "memory.md" };

const within = (folder: string, names: string) => names.split(" ").map((name) => `${folder}/${name}`);

export const AGENT_LAYOUTS: Record<AgentLayoutName, AgentLayout> = {
  "claude-code": {
    name: "claude-code",
    marks: ["claude.md", "claude.local.md", ".claude", ".claude-plugin", ".mcp.json"],
    instructions: ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
    nestedInstructions: ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"],
    skills: [".claude/skills"],
    subagents: [".claude/agents"],
    hooks: ".claude/settings.json",
    folders: [".claude", ".claude-plugin"],
    loaded: [".mcp.json", ...within(".claude", "CLAUDE.md settings.local.json rules commands hooks output-styles")],
  },
  codex: {
    name: "codex",
    marks: ["agents.md", "agents.override.md", ".codex", ".agents"],
    instructions: ["AGENTS.md"],
    nestedInstructions: ["AGENTS.md", "AGENTS.override.md"],
    skills: [".agents/skills", ".codex/skills"],
    subagents: [".codex/agents"],
    hooks: ".codex/hooks.json",
    folders: [".codex", ".agents"],
    loaded: within(".codex", "config.toml rules hooks"),
  },
  opencode: {
    name: "opencode",
    marks: ["agents.md", ".opencode", "opencode.json", "opencode.jsonc"],
    instructions: ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    nestedInstructions: ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    skills: [".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills"],
    subagents: [".opencode/agents", ".opencode/agent"],
    hooks: "harness/hooks.json",
    folders: [".opencode"],
    loaded: [
      "opencode.json",
      "opencode.jsonc",
      ...within(".opencode", "opencode.json opencode.jsonc command commands mode modes plugin plugins tool tools"),
    ],
  },
  gemini: {
    name: "gemini",
    marks: ["gemini.md", ".gemini", ".geminiignore"],
    instructions: ["GEMINI.md"],
    nestedInstructions: ["GEMINI.md"],
    skills: [".gemini/skills", ".agents/skills"],
    subagents: [".gemini/agents"],
    hooks: GEMINI_SETTINGS,
    folders: [".gemini"],
    loaded: [".geminiignore", ...within(".gemini", "commands hooks policies system.md")],
  },
};

/** Undefined for the layouts that belong to no agent, and for the kinds of agent that have no layout. */
export function agentLayout(name: LayoutName | AgentKind | undefined): AgentLayout | undefined {
  const { data } = AgentLayoutName.safeParse(name);
  return data && AGENT_LAYOUTS[data];
}

/** A copy of a stored harness, as the results folder has them. */
export function holdsOrigin(directory: string): boolean {
  const path = join(directory, ORIGIN_PATH);
  return existsSync(path) && !!originOf(new Map([[ORIGIN_PATH, onFile(path, () => readFileSync(path))]]));
}

/** A kind of agent, or the layout of an agent that is no kind of its own. */
export type LayoutTarget = AgentKind | AgentLayoutName;

/**
 * The solver's own layout if the folder has any of it. Otherwise the most marks win, and the earlier layout a tie.
 * Gemini CLI's comes last, so that a project with several agents' files is read as earlier releases read it.
 */
export async function detectLayout(directory: string, solver?: LayoutTarget): Promise<LayoutName> {
  const listed = existsSync(directory) ? await readdir(directory).catch(refuseFile(directory)) : [];
  const names = new Set(listed.map((name) => name.toLowerCase()));
  if (holdsOrigin(directory)) return "portable";
  if (names.has("systemprompt.md") && !names.has("system.md")) return "original";
  const scored = Object.values(AGENT_LAYOUTS).map(({ name, marks, skills, subagents, hooks, folders }) => {
    const own = [...skills, ...subagents, hooks].filter((place) => folders.includes(place.split("/")[0] ?? ""));
    const filled = own.filter((place) => existsSync(join(directory, place)));
    return { name, score: marks.filter((mark) => names.has(mark)).length + filled.length };
  });
  const present = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const [first, gemini] = [
    present.find(({ name }) => name !== "gemini"),
    present.find(({ name }) => name === "gemini"),
  ];
  // Gemini CLI reads `.agents/` too, so that alone does not speak for another agent.
  const isOnlyShared = present.every(
    ({ name }) =>
      name === "gemini" || AGENT_LAYOUTS[name].marks.every((mark) => mark === ".agents" || !names.has(mark)),
  );
  const chosen = present.find(({ name }) => name === solver) ?? (first && gemini && isOnlyShared ? gemini : first);
  if (chosen) return chosen.name;
  return names.has("longtermmemory.md") && !names.has("system.md") ? "original" : (gemini?.name ?? "portable");
}
