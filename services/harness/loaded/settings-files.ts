// The settings of a harness that has been laid out as a project.
import { posix } from "node:path";
import { z } from "zod";
import type { Files } from "../../base/blobs/folder.ts";
import { Mapping } from "../../base/parsing/mapping.ts";
import { MARKETPLACE, PLUGIN_MANIFEST } from "../layouts/harness-paths.ts";
import { settingsValue } from "../layouts/settings-files.ts";
import { textAt } from "../texts.ts";

/** The later one wins. */
export const CLAUDE_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];
export const CODEX_SETTINGS = ".codex/config.toml";

export interface Setting<Value> {
  /** The file that holds it. */
  source: string;
  value: Value;
  /** The folder of the plugin that it belongs to. */
  plugin?: string;
}

/** Empty for a file that is missing or cannot be parsed. */
export function settingsAt(project: Files, path: string): Record<string, unknown> {
  return Mapping.safeParse(settingsValue(path, textAt(project, path))).data ?? {};
}

/** One key of each of these files that has it in the expected form. */
export function settingsOf<Value>(
  project: Files,
  paths: string[],
  key: string,
  form: z.ZodType<Value>,
): Setting<Value>[] {
  return paths.flatMap((source) => {
    const parsed = form.safeParse(settingsAt(project, source)[key]);
    return parsed.success ? [{ source, value: parsed.data }] : [];
  });
}

export function pluginName(project: Files, plugin: string): string {
  return String(settingsAt(project, posix.join(plugin, PLUGIN_MANIFEST)).name ?? posix.basename(plugin));
}

/** What a plugin's manifest, or its entry in the marketplace, gives for a key: paths, or settings written in place. */
export function declaredBy(project: Files, plugin: string, key: string): Setting<unknown>[] {
  const manifest = posix.join(plugin, PLUGIN_MANIFEST);
  const entries = z.array(Mapping).catch([]).parse(settingsAt(project, MARKETPLACE).plugins);
  const listed = entries.filter(({ source }) => posix.join(String(source), ".").replace(/\/$/, "") === plugin);
  return [
    { source: manifest, given: settingsAt(project, manifest)[key] },
    ...listed.map((entry) => ({ source: MARKETPLACE, given: entry[key] })),
  ].flatMap(({ source, given }) => [given ?? []].flat().map((value) => ({ source, value, plugin })));
}

/** A plugin's hooks or servers, from their usual file and from wherever it declares more. */
export function pluginSettings(
  project: Files,
  plugin: string,
  key: string,
  usual: string,
): Setting<Record<string, unknown>>[] {
  const declared = declaredBy(project, plugin, key);
  const paths = [usual, ...declared.flatMap(({ value }) => (typeof value === "string" ? value : []))];
  const inFiles = [...new Set(paths.map((path) => posix.join(plugin, path)))].map((source) => ({
    source,
    value: settingsAt(project, source),
  }));
  return [...inFiles, ...declared].flatMap(({ source, value }) => {
    const { data: settings } = Mapping.safeParse(value);
    return settings ? { source, plugin, value: Mapping.safeParse(settings[key]).data ?? settings } : [];
  });
}
