import type { Files } from "../base/blobs/folder.ts";
import { Flag, readFrontMatter } from "./front-matter.ts";
import { type Hooks, parseHooks } from "./hooks.ts";
import { type Origin, originOf } from "./origin.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH, isScript, skillName, subagentName } from "./surface.ts";
import { savedText, type Texts, textsOf } from "./texts.ts";

export type { Hook, HookEvent, Hooks } from "./hooks.ts";

/** A skill or a subagent: the solver always sees the name and description, and the body only on use. */
export interface DescribedComponent {
  /** What its own agent calls it. A project's may hold any character. */
  name: string;
  description: string;
  body: string;
  /** Of its file, in the harness. */
  path: string;
  /** All of its front matter. */
  fields: Record<string, unknown>;
}

export interface Components {
  /** In reading order, less any file that is blank. */
  alwaysOn: { path: string; text: string }[];
  /** Those that the model may choose by itself. */
  skills: DescribedComponent[];
  subagents: DescribedComponent[];
  /** Paths inside the harness, the helpers of skills included. */
  scripts: string[];
  /** Those of `hooks.json`. A project's settings hold the same ones as they were read, and all its others. */
  hooks: Hooks;
}

/** The parts of a harness, for an agent to put into its own form. */
export function readComponents(files: Files): Components {
  const paths = [...files.keys()].sort();
  const texts = textsOf(new Map([...files].filter(([path]) => !isScript(path))));
  const origin = originOf(files);
  const hooks = parseHooks(texts.get(HOOKS_PATH) ?? "{}");
  if ("problems" in hooks) throw new Error(`this harness was never admitted: ${HOOKS_PATH}: ${hooks.problems[0]}`);
  const described = (nameOf: (path: string) => string | undefined) =>
    paths.flatMap((path) => {
      const name = nameOf(path);
      return name ? [describe(path, name, savedText(files.get(path)), origin)] : [];
    });
  return {
    alwaysOn: ALWAYS_ON_PATHS.map((path) => ({ path, text: texts.get(path) ?? "" })).filter(({ text }) => text.trim()),
    skills: described(skillName).filter(({ path }) => isOffered(texts, path)),
    subagents: described(subagentName),
    scripts: paths.filter(isScript),
    hooks,
  };
}

/** False for a skill that only a person may call, as Claude Code or Codex marks one. */
export function isOffered(texts: Texts, path: string): boolean {
  const { fields } = readFrontMatter(texts.get(path) ?? "");
  const policy = texts.get(path.replace(/SKILL\.md$/, "agents/openai.yaml")) ?? "";
  return (
    !Flag.safeParse(fields["disable-model-invocation"]).data &&
    !/^\s[ \t]*allow_implicit_invocation: *false/m.test(policy)
  );
}

export function describe(path: string, fileName: string, text: string, origin: Origin | undefined): DescribedComponent {
  const { fields, body } = readFrontMatter(text);
  const isNamedByFile = !origin || (origin.layout === "claude-code" && skillName(path) !== undefined);
  // A portable name goes into other agents' paths, so a subagent's folders become part of it.
  const name = isNamedByFile ? fileName.replaceAll("/", "-") : String(fields.name || fileName);
  const description = String(fields.description ?? body.split("\n", 1)[0]?.replace(/^#+/, "")).trim();
  return { name, description, body, path, fields };
}
