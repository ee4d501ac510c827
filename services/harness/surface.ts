import { MAX_NAME_CHARS } from "./limits.ts";

/** In the order in which a solver reads them. */
export const ALWAYS_ON_PATHS = ["system.md", "guardrails.md", "memory.md", "tools.md"];
export const HOOKS_PATH = "hooks.json";
export const SURFACE = [
  ...ALWAYS_ON_PATHS,
  HOOKS_PATH,
  "skills/<name>/SKILL.md",
  "skills/<name>/scripts/<file>",
  "subagents/<name>.md",
  "scripts/<file>",
];

const NAME = `[a-z0-9_-]{1,${MAX_NAME_CHARS}}`;
const SKILL = new RegExp(`^skills/(${NAME})/SKILL\\.md$`);
const SUBAGENT = new RegExp(`^subagents/(${NAME})\\.md$`);
const SCRIPT = new RegExp(`^(?:skills/${NAME}/)?scripts/${NAME}(?:\\.[a-z0-9]{1,16}){0,2}$`);
const FOLDER = new RegExp(`^(?:scripts|subagents|skills(?:/${NAME}(?:/scripts)?)?)$`);

export function skillName(path: string): string | undefined {
  return SKILL.exec(path)?.[1];
}

export function subagentName(path: string): string | undefined {
  return SUBAGENT.exec(path)?.[1];
}

export function isScript(path: string): boolean {
  return SCRIPT.test(path);
}

export function isSurfaceFolder(path: string): boolean {
  return FOLDER.test(path);
}

export function isSurfaceFile(path: string): boolean {
  return [...ALWAYS_ON_PATHS, HOOKS_PATH].includes(path) || SKILL.test(path) || SUBAGENT.test(path) || isScript(path);
}

/** Mends the letter case of the layout's own words. Chosen names stay, since the harness's text refers to them. */
export function canonicalPath(path: string): string {
  return path
    .replace(/^[^/]+/, (top) => top.toLowerCase())
    .replace(/^(skills\/[^/]+)\/skill\.md$/i, "$1/SKILL.md")
    .replace(/^(skills\/[^/]+)\/scripts(?=\/|$)/i, "$1/scripts")
    .replace(/^(subagents\/[^/]+)\.md$/i, "$1.md");
}
