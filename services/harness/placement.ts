// Where a harness lies in a solver's workspace when that is laid out as a project.

import type { Files } from "../base/blobs/folder.ts";
import { isGeminiPath } from "./layouts/gemini.ts";
import { isHarnessPath, MARKETPLACE, PLUGIN_MANIFEST } from "./layouts/harness-paths.ts";
import { layOut, layOutPortable, type PlacedFile } from "./layouts/lay-out.ts";
import { agentLayout, type LayoutTarget } from "./layouts/layouts.ts";
import { placeOf } from "./layouts/places.ts";
import { layOutFor } from "./layouts/translate.ts";
import { originOf } from "./origin.ts";
import { isScript, ORIGIN_PATH } from "./surface.ts";

export type { PlacedFile };

/** Whether the harness was read from an agent's own layout, and so expects a project around it. */
export function isFromProject(harness: Files): boolean {
  return harness.has(ORIGIN_PATH);
}

/** The harness as this kind of agent looks for it, by path from the project's top. */
export function placedFiles(harness: Files, solver: LayoutTarget): Map<string, PlacedFile> {
  const [origin, layout] = [originOf(harness), agentLayout(solver)];
  const portable = () => layOutPortable(harness, (path) => `harness/${path}`);
  const laid = layout ? layOutFor(harness, origin, layout) : origin ? layOut(harness, origin) : portable();
  return new Map(
    [...laid].map(([place, { from, executable, ...file }]) => [
      place,
      { ...file, executable: executable || (!origin && isScript(from)) },
    ]),
  );
}

/** Where `placedFiles` puts a file of the harness, or a skill's folder, for the built-in agent and a command. */
export function placedPath(harness: Files, path: string): string {
  const origin = originOf(harness);
  return origin ? placeOf(origin, path) : `harness/${path}`;
}

/** The folders, from the workspace's top, that Claude Code must be given as `--plugin-dir`. The top itself is ".". */
export function pluginFolders(harness: Files): string[] {
  const origin = originOf(harness);
  return origin?.layout === "claude-code" ? origin.plugins : [];
}

/**
 * Given a commit's paths, tells any path that is a harness's, of whatever agent, from the project's own.
 * Gemini CLI's paths count only where the harness that is `placed` there has one, since stored runs saw them as the project's.
 */
export function harnessMatcher(tracked: string[], placed: Iterable<string> = []): (path: string) => boolean {
  const isMarketplace = tracked.includes(MARKETPLACE);
  const listed = isMarketplace ? tracked.filter((path) => path.endsWith(`/${PLUGIN_MANIFEST}`)) : [];
  const plugins = listed.map((path) => path.slice(0, -PLUGIN_MANIFEST.length - 1));
  if (tracked.includes(PLUGIN_MANIFEST) || (isMarketplace && plugins.length === 0)) plugins.push(".");
  // The usual folder of a portable harness, which is also where one is placed.
  const hasPortable = tracked.includes("harness/system.md");
  const hasGemini = [...placed].some(isGeminiPath);
  return (path) =>
    isHarnessPath(path, plugins) || (hasGemini && isGeminiPath(path)) || (hasPortable && path.startsWith("harness/"));
}
