import { MAX_NAME_CHARS } from "./limits.ts";

/** In the order in which a solver reads them. */
export const ALWAYS_ON_PATHS = ["system.md", "guardrails.md", "memory.md", "tools.md"];
export const HOOKS_PATH = "hooks.json";
export const ORIGIN_PATH = "origin.json";
/** Holds all else that the user's agent loads, each file at its path in the project. */
export const PROJECT_FOLDER = "project/";
/** Named in problems, which are in the keys of stored runs' calls, so it is never reworded. */
export const SURFACE = [
  ...ALWAYS_ON_PATHS,
  HOOKS_PATH,
  "skills/<name>/SKILL.md",
  "skills/<name>/scripts/<file>",
  "subagents/<name>.md",
  "scripts/<file>",
];

const NAME = `[a-z0-9_-]{1,${MAX_NAME_CHARS}}`;
const SCRIPT_PART = `[\\w-][\\w.-]{0,${2 * MAX_NAME_CHARS}}`;
/** A leading dot would let a skill hold an agent's settings. */
const SKILL_PART = String.raw`[^./\\\p{C}][^/\\\p{C}]*`;
const FOLDER = `scripts(?:/${SCRIPT_PART})*|subagents(?:/${NAME})*|skills(?:/${NAME}(?:/${SKILL_PART})*)?`;
const FILE = `scripts(?:/${SCRIPT_PART})+|subagents(?:/${NAME})+\\.md|skills/${NAME}(?:/${SKILL_PART})+`;
const WELL_NAMED_FOLDER = new RegExp(`^(?:${FOLDER})$`, "u");
const WELL_NAMED_FILE = new RegExp(`^(?:${FILE})$`, "u");
const RULE_OR_COMMAND = /^project\/(?:\.claude\/(?:rules|commands)|\.opencode\/commands?)(?:\/[\w-][\w.-]*)+\.md$/;
const NESTED_INSTRUCTIONS = /^project\/(?!(?:input|output|harness)\/)(?:[\w@-][\w.-]*\/)+(CLAUDE|AGENTS|GEMINI)\.md$/;

export function skillName(path: string): string | undefined {
  return /^skills\/([^/]+)\/SKILL\.md$/.exec(path)?.[1];
}

/** The skill's folder, with its slash, that a file lies in. */
export function skillFolder(path: string): string | undefined {
  return /^skills\/[^/]+\//.exec(path)?.[0];
}

export function subagentName(path: string): string | undefined {
  return /^subagents\/(.+)\.md$/.exec(path)?.[1];
}

export function isScript(path: string): boolean {
  return /^(?:skills\/[^/]+\/)?scripts\/./.test(path);
}

export function isSurfaceFolder(path: string): boolean {
  return WELL_NAMED_FOLDER.test(path);
}

/** A file that a portable harness may hold, and an edit may add. A project's own may have any name. */
export function isSurfaceFile(path: string): boolean {
  return [...ALWAYS_ON_PATHS, HOOKS_PATH].includes(path) || WELL_NAMED_FILE.test(path);
}

/** What an edit may add under `project/`. */
export function isProjectText(path: string, layout: string | undefined): boolean {
  const name = NESTED_INSTRUCTIONS.exec(path)?.[1];
  if (layout === "gemini") return name === "GEMINI";
  return RULE_OR_COMMAND.test(path) || (name !== undefined && name !== "GEMINI");
}

/** Mends the letter case of the layout's own words. Chosen names stay, since the harness's text refers to them. */
export function canonicalPath(path: string): string {
  return path
    .replace(/^[^/]+/, (top) => top.toLowerCase())
    .replace(/^(skills\/[^/]+)\/skill\.md$/i, "$1/SKILL.md")
    .replace(/^(skills\/[^/]+)\/scripts(?=\/|$)/i, "$1/scripts")
    .replace(/^(subagents\/.+)\.md$/i, "$1.md");
}
