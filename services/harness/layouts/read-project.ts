// Reads all that an agent loads from a project. No text is rewritten.
import { join } from "node:path";
import type { Files } from "../../base/blobs/folder.ts";
import { refusal } from "../../base/refusal.ts";
import { HOOKS_PATH, ORIGIN_PATH } from "../surface.ts";
import { isText, savedText } from "../texts.ts";
import { Gathering } from "./gathering.ts";
import { hooksText, readHookSettings } from "./hook-settings.ts";
import { AGENT_LAYOUTS, type AgentLayout, SCRIPTS_FOLDER } from "./layouts.ts";
import { type OffLimits, ProjectTree } from "./project-tree.ts";
import { type Dropped, takeSkills, takeSubagents } from "./read-described.ts";
import { OF_THE_WORKSPACE, takeNamed } from "./read-named.ts";
import { splitInstructions } from "./sections.ts";
import {
  codexFallbackNames,
  geminiInstructionNames,
  geminiInstructions,
  openCodeInstructions,
  openCodeSkillFolders,
  pluginsOf,
} from "./settings-files.ts";

/** What hooks write while they run. */
const LOGS = /(?:^|\/)logs?\/|\.log$/;

export interface ProjectOptions extends OffLimits {
  /** The tasks are in a repository, whose commits have the project's ordinary files. */
  inRepository?: boolean;
}

export interface ProjectReading {
  /** Empty if the project holds nothing for this agent. */
  files: Files;
  dropped: Dropped;
  /** All else that was left out, with the reason. */
  leftOut: Map<string, string>;
}

/** `root` is a real path. */
export function readProject(root: string, layout: AgentLayout, options: ProjectOptions = {}): ProjectReading {
  const tree = new ProjectTree(root, options);
  const gathering = new Gathering(tree, layout);
  const { files, origin, taken } = gathering;
  const dropped: Dropped = new Map();
  const fallbacks = layout.name === "codex" ? codexFallbackNames(tree) : [];
  const plugins = pluginsOf(tree);
  origin.plugins = plugins.map(({ folder }) => folder);

  takeInstructions(gathering, layout.name === "gemini" ? geminiInstructionNames(tree) : fallbacks);
  const skillRoots = [
    ...layout.skills,
    ...(layout.name === "opencode" ? openCodeSkillFolders(tree) : []),
    ...plugins.flatMap(({ skills }) => skills),
  ];
  for (const folder of skillRoots) takeSkills(gathering, folder, dropped);
  for (const folder of layout.subagents) takeSubagents(gathering, folder, dropped);
  const loaded = [layout.hooks, ...layout.loaded, ...skillRoots, ...layout.subagents];
  for (const { subagents, parts } of layout.name === "claude-code" ? plugins : []) {
    for (const folder of subagents) takeSubagents(gathering, folder, dropped, true);
    loaded.push(...parts);
  }
  for (const place of tree.filesAt(SCRIPTS_FOLDER)) gathering.take(place, place.replace(SCRIPTS_FOLDER, "scripts"));
  for (const place of loaded.flatMap((path) => tree.filesAt(path))) {
    if (!(LOGS.test(place) && !place.endsWith(".md") && tree.isIgnored(place))) gathering.take(place);
  }
  for (const place of layout.folders.flatMap((folder) => tree.filesAt(folder, true))) gathering.take(place);
  const hooks = hooksText(readHookSettings(savedText(taken.get(layout.hooks)), layout.hooks));
  if (hooks) files.set(HOOKS_PATH, Buffer.from(hooks));

  const listing = tree.listing();
  const isPlaceable = (place: string) => options.inRepository || !OF_THE_WORKSPACE.test(place);
  const nested = listing.filter((place) => isNested(layout, place, fallbacks) && isPlaceable(place));
  if (layout.name === "gemini")
    nested.push(
      ...geminiInstructions(tree, listing)
        .map(({ place }) => place)
        .filter(isPlaceable),
    );
  const instructions = layout.name === "opencode" ? openCodeInstructions(tree, listing) : [];
  const found = [...nested.flatMap((place) => tree.filesAt(place)), ...instructions];
  takeNamed(gathering, found, options.inRepository ?? false);

  // They may hold skills, so they are named early.
  const leftOut = [...ofOtherAgents(gathering), ...tree.leftOut];
  if (files.size > 0) files.set(ORIGIN_PATH, Buffer.from(`${JSON.stringify(origin, null, 2)}\n`));
  return { files, dropped, leftOut: new Map(leftOut.filter(([place]) => !dropped.has(place))) };
}

function takeInstructions(gathering: Gathering, fallbacks: string[]): void {
  const { tree, layout, origin, files } = gathering;
  const atTop = tree.names(".");
  const onDisk = (name: string) =>
    atTop.includes(name) ? name : (atTop.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
  const names = [...(layout.name === "codex" ? ["AGENTS.override.md"] : []), ...layout.instructions, ...fallbacks];
  const first = names.find((name) => tree.isFile(onDisk(name)) || tree.leftOut.has(onDisk(name)));
  if (!first) return;
  // Projects often keep one text for two agents, by a file that only imports the other.
  const name =
    /^@(\.\/)?AGENTS\.md$/.test(tree.text(onDisk(first)).trim()) && tree.isFile("AGENTS.md") ? "AGENTS.md" : first;
  const place = onDisk(name);
  if (!gathering.take(place, "system.md")) {
    throw refusal(join(tree.root, place), `cannot be read (${tree.leftOut.get(place)}); put a real copy in its place`);
  }
  const bytes = tree.read(place);
  if (!isText(bytes)) throw refusal(join(tree.root, place), "is not UTF-8 text; save it as UTF-8");
  gathering.note("system.md", name);
  const parts = splitInstructions(savedText(bytes));
  if (parts) origin.marked = savedText(bytes);
  for (const [path, text] of parts ?? []) files.set(path, Buffer.from(text));
}

/** An instruction file in any folder, or a file of the agent's own folder further down. */
function isNested({ nestedInstructions, folders }: AgentLayout, place: string, fallbacks: string[]): boolean {
  const name = place.slice(place.lastIndexOf("/") + 1);
  return (
    nestedInstructions.includes(name) ||
    fallbacks.includes(name) ||
    folders.some((folder) => folder !== ".claude-plugin" && `${place}/`.includes(`/${folder}/`))
  );
}

function ofOtherAgents({ tree, layout, taken }: Gathering): [place: string, reason: string][] {
  const marks = Object.values(AGENT_LAYOUTS).flatMap(({ marks }) => marks);
  return tree
    .names(".")
    .filter((name) => marks.includes(name.toLowerCase()) && !layout.marks.includes(name.toLowerCase()))
    .filter((name) => !taken.has(name))
    .map((name) => [name, "another agent's, but for what this one loads or names"]);
}
