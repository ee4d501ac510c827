import type { Files } from "../base/blobs/folder.ts";
import { parseFrontMatter } from "./front-matter.ts";
import { type Hooks, parseHooks } from "./hooks.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH, isScript, skillName, subagentName } from "./surface.ts";
import { type Texts, textsOf } from "./texts.ts";

export type { Hook, HookEvent, Hooks } from "./hooks.ts";

/** A skill or a subagent: the solver always sees the name and description, and the body only on use. */
export interface DescribedComponent {
  name: string;
  description: string;
  body: string;
}

export interface Components {
  /** In reading order, less any file that is blank. */
  alwaysOn: { path: string; text: string }[];
  skills: DescribedComponent[];
  subagents: DescribedComponent[];
  /** Paths inside the harness, the helpers of skills included. */
  scripts: string[];
  hooks: Hooks;
}

/** The parts of an admitted harness, for an agent to put into its own form. */
export function readComponents(files: Files): Components {
  const texts = textsOf(files);
  return {
    alwaysOn: ALWAYS_ON_PATHS.map((path) => ({ path, text: texts.get(path) ?? "" })).filter(({ text }) => text.trim()),
    skills: described(texts, skillName),
    subagents: described(texts, subagentName),
    scripts: [...texts.keys()].filter(isScript),
    hooks: admitted(HOOKS_PATH, parseHooks(texts.get(HOOKS_PATH) ?? "{}")),
  };
}

function described(texts: Texts, nameOf: (path: string) => string | undefined): DescribedComponent[] {
  return [...texts].flatMap(([path, text]) => {
    const name = nameOf(path);
    if (!name) return [];
    const { description, body } = admitted(path, parseFrontMatter(text));
    return [{ name, description, body }];
  });
}

function admitted<Parsed extends object>(path: string, parsed: Parsed | { problems: string[] }): Parsed {
  if ("problems" in parsed) throw new Error(`this harness was never admitted: ${path}: ${parsed.problems[0]}`);
  return parsed;
}
