// What an agent's own settings say about where its harness lies.

import { posix } from "node:path";
import ignore from "ignore";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { tryParse } from "../../base/failures.ts";
import { plain } from "../saved-text.ts";
import { GEMINI_SETTINGS } from "./gemini.ts";
import { MARKETPLACE, PLUGIN_MANIFEST, PLUGIN_PARTS } from "./harness-paths.ts";
import type { ProjectTree } from "./project-tree.ts";

export const OPENCODE_SETTINGS = [
  "opencode.json",
  "opencode.jsonc",
  ".opencode/opencode.json",
  ".opencode/opencode.jsonc",
];

/** A path or a list of them. Anything else, such as settings written in place, gives none. */
const Paths = z
  .array(z.unknown())
  .or(z.string().transform((path) => [path]))
  .catch([])
  .transform((paths) => paths.flatMap((path) => (typeof path === "string" ? [path] : [])));
const Manifest = z.object({
  source: z.unknown().optional(),
  skills: Paths,
  agents: Paths,
  commands: Paths,
  hooks: Paths,
  mcpServers: Paths,
  lspServers: Paths,
  outputStyles: Paths,
});
const Marketplace = z.object({
  metadata: z.object({ pluginRoot: z.string() }).catch({ pluginRoot: "." }),
  plugins: z.array(Manifest),
});
const OpenCode = z.object({ instructions: Paths, skills: z.object({ paths: Paths }).catch({ paths: [] }) });
const Codex = z.object({ project_doc_fallback_filenames: Paths });
const Gemini = z.object({ context: z.object({ fileName: Paths }) });
const GeminiSkills = z.object({ skills: z.object({ enabled: z.boolean().catch(true), disabled: Paths }) });

/** JSON with comments, or TOML. Undefined when it is neither. */
export function settingsValue(path: string, text: string): unknown {
  return tryParse(() => (path.endsWith(".toml") ? parseToml(plain(text)) : parseJsonc(plain(text)))).data;
}

type TextSource = Pick<ProjectTree, "text">;

function settingsAt<Value>(tree: TextSource, path: string, schema: z.ZodType<Value>): Value | undefined {
  return schema.safeParse(settingsValue(path, tree.text(path))).data;
}

const below = (folder: string, path: string) =>
  /^[/~]/.test(path) ? path : posix.join(folder, path).replace(/(?<=.)\/$/, "");

export interface Plugin {
  folder: string;
  skills: string[];
  subagents: string[];
  /** Its other files and folders. */
  parts: string[];
}

/** The Claude Code plugin that the project is, and those of its marketplace that lie inside it. */
export function pluginsOf(tree: ProjectTree): Plugin[] {
  const { metadata, plugins = [] } = settingsAt(tree, MARKETPLACE, Marketplace) ?? {};
  const listed = plugins.flatMap((manifest) => {
    const { source } = manifest;
    if (typeof source === "string") {
      return [{ folder: below(source.startsWith(".") ? "." : (metadata?.pluginRoot ?? "."), source), manifest }];
    }
    tree.leftOut.set(MARKETPLACE, "its plugins that lie elsewhere are not fetched");
    return [];
  });
  const folders = new Set([...(tree.isFile(PLUGIN_MANIFEST) ? ["."] : []), ...listed.map(({ folder }) => folder)]);
  return [...folders]
    .filter((folder) => tree.find(folder)?.isFolder)
    .map((folder) => {
      const manifests = [
        settingsAt(tree, below(folder, PLUGIN_MANIFEST), Manifest) ?? [],
        listed.filter((plugin) => plugin.folder === folder).map(({ manifest }) => manifest),
      ].flat();
      const paths = (usual: string[], named: (manifest: z.infer<typeof Manifest>) => string[][]) =>
        [...usual, ...manifests.flatMap(named).flat()].map((path) => below(folder, path));
      return {
        folder,
        skills: paths(["skills"], ({ skills }) => [skills]),
        subagents: paths(["agents"], ({ agents }) => [agents]),
        parts: paths([".claude-plugin", ...PLUGIN_PARTS], ({ source: _source, ...all }) => Object.values(all)),
      };
    });
}

function openCodeSettings(tree: TextSource): z.infer<typeof OpenCode>[] {
  return OPENCODE_SETTINGS.flatMap((path) => settingsAt(tree, path, OpenCode) ?? []);
}

export function openCodeSkillFolders(tree: ProjectTree): string[] {
  return openCodeSettings(tree).flatMap(({ skills }) => skills.paths.map((path) => below(".", path)));
}

/** The files that OpenCode's `instructions` name, each by a path or a glob. */
export function openCodeInstructions(tree: TextSource, listing: string[]): string[] {
  const patterns = openCodeSettings(tree).flatMap(({ instructions }) => instructions.flatMap(withoutBraces));
  return patterns
    .filter((pattern) => !/^https?:/.test(pattern))
    .map((pattern) => below(".", pattern))
    .flatMap((pattern) => {
      if (!/[*?[]/.test(pattern) || /^(?:[/~]|\.\.\/)/.test(pattern)) return [pattern];
      const glob = ignore({ ignorecase: false, allowRelativePaths: true }).add(`/${pattern}`);
      // A rule that matches a folder covers all below it, which a glob does not.
      return listing.filter((path) => glob.ignores(path) && (pattern.includes("**") || depth(path) === depth(pattern)));
    });
}

const depth = (path: string) => path.split("/").length;

/** Only the first pair of braces is spelled out, so that a pattern cannot multiply. */
export function withoutBraces(pattern: string): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}(.*)$/.exec(pattern) ?? [];
  return choices?.split(",").map((choice) => `${before}${choice}${after}`) ?? [pattern];
}

/** What Codex reads in a folder that has no AGENTS.md. */
export function codexFallbackNames(tree: ProjectTree): string[] {
  return settingsAt(tree, ".codex/config.toml", Codex)?.project_doc_fallback_filenames ?? [];
}

/** The instruction files that Gemini CLI reads in each folder, all of them. Its settings add to GEMINI.md. */
export function geminiInstructionNames(tree: TextSource): string[] {
  const named = settingsAt(tree, GEMINI_SETTINGS, Gemini)?.context.fileName ?? [];
  const names = named
    .map((name) => posix.normalize(name.trim()))
    .filter((name) => !/^(?:[/~]|\.\.?(?:\/|$))/.test(name));
  return [...new Set(["GEMINI.md", ...names])];
}

/** Those among `places`, each with the folder that it is for. */
export function geminiInstructions(tree: TextSource, places: string[]): { place: string; folder: string }[] {
  return geminiInstructionNames(tree).flatMap((name) =>
    places
      .filter((place) => `/${place}`.endsWith(`/${name}`))
      .map((place) => ({ place, folder: place.slice(0, -name.length).replace(/\/$/, "") || "." })),
  );
}

/** Tells, by a skill's name, whether these settings of Gemini CLI leave it on. */
export function geminiSkillSwitch(settings: string): (name: string) => boolean {
  const { enabled = true, disabled = [] } =
    settingsAt({ text: () => settings }, GEMINI_SETTINGS, GeminiSkills)?.skills ?? {};
  return (name) => enabled && !disabled.some((off) => off.toLowerCase() === name.toLowerCase());
}
