// The MCP servers of a project, from the settings of Claude Code, Codex or OpenCode.
import { z } from "zod";
import type { Files } from "../../base/blobs/folder.ts";
import type { Environment } from "../../base/environment.ts";
import { Mapping } from "../../base/parsing/mapping.ts";
import { OPENCODE_SETTINGS } from "../layouts/settings-files.ts";
import {
  CLAUDE_SETTINGS,
  CODEX_SETTINGS,
  pluginName,
  pluginSettings,
  type Setting,
  settingsOf,
} from "./settings-files.ts";

/** Any text may hold `${NAME}` or `${NAME:-DEFAULT}`. */
export interface McpServer {
  name: string;
  /** The file that declares it. */
  source: string;
  /** The folder of the plugin that it belongs to. */
  plugin?: string;
  /** Empty for a remote server, and for an entry that cannot be read. */
  command: string[];
  url?: string;
  /** The environment of a local server, or the headers of a remote one. */
  variables: Record<string, string>;
  folder?: string;
  /** With no list, all are offered. */
  onlyTools?: string[];
  hiddenTools?: string[];
}

const MCP_FILE = ".mcp.json";
const REFERENCE = /\$\{(\w+)(?::-([^}]*))?\}/g;

const Texts = z.array(z.string()).default([]);
const Named = z.record(z.string(), z.coerce.string()).default({});
/** The three formats share few keys, and none with two meanings. */
const Entry = z.object({
  command: z.union([z.string(), z.array(z.string())]).default([]),
  args: Texts,
  cwd: z.string().optional(),
  url: z.string().optional(),
  enabled: z.boolean().default(true),
  env: Named,
  environment: Named,
  headers: Named,
  env_vars: Texts.catch([]),
  bearer_token_env_var: z.string().optional(),
  enabled_tools: z.array(z.string()).optional(),
  disabled_tools: z.array(z.string()).optional(),
});

/** Those that are not turned off. Of two with one name, the later file's counts. */
export function mcpServersOf(project: Files, plugins: string[]): McpServer[] {
  const ofPlugins = plugins.flatMap((plugin) => pluginSettings(project, plugin, "mcpServers", MCP_FILE));
  const entries = [
    ...settingsOf(project, OPENCODE_SETTINGS, "mcp", Mapping),
    ...settingsOf(project, [CODEX_SETTINGS], "mcp_servers", Mapping),
    ...(plugins.includes(".") ? [] : settingsOf(project, [MCP_FILE], "mcpServers", Mapping)),
    ...ofPlugins,
  ].flatMap(({ source, plugin, value }) => {
    const prefix = plugin && source !== MCP_FILE ? `plugin_${pluginName(project, plugin)}_` : "";
    return Object.entries(value).map(([name, entry]) => [prefix + name, { source, plugin, value: entry }] as const);
  });
  const turnedOff = settingsOf(project, CLAUDE_SETTINGS, "disabledMcpjsonServers", Texts).flatMap(({ value }) => value);
  return [...new Map(entries)]
    .filter(([name]) => !turnedOff.includes(name))
    .flatMap(([name, entry]) => serverOf(name, entry));
}

export function serverOf(name: string, { source, plugin, value: given }: Setting<unknown>): McpServer[] {
  const { data: entry } = Entry.safeParse(given);
  if (!entry) return [{ name, source, command: [], variables: {} }];
  if (!entry.enabled) return [];
  const passed = [entry.env_vars, entry.bearer_token_env_var ?? []].flat().map((name) => [name, `\${${name}}`]);
  const server = {
    name,
    source,
    plugin,
    command: [entry.command, entry.args].flat(),
    url: entry.url,
    variables: { ...Object.fromEntries(passed), ...entry.env, ...entry.environment, ...entry.headers },
    folder: entry.cwd,
    onlyTools: entry.enabled_tools,
    hiddenTools: entry.disabled_tools,
  };
  // OpenCode writes a variable as {env:NAME}.
  return [rewritten(server, (text) => text.replace(/\{env:(\w+)\}/g, (_, name) => `\${${name}}`))];
}

function rewritten(server: McpServer, rewrite: (text: string) => string): McpServer {
  return {
    ...server,
    command: server.command.map(rewrite),
    url: server.url && rewrite(server.url),
    folder: server.folder && rewrite(server.folder),
    variables: Object.fromEntries(Object.entries(server.variables).map(([name, text]) => [name, rewrite(text)])),
  };
}

/** `unset` names the variables that have no value and no default. They become empty. */
export function withVariables(server: McpServer, values: Environment): { server: McpServer; unset: string[] } {
  const unset = new Set<string>();
  const expansion = (_: string, name: string, fallback: string | undefined) => {
    const value = (Object.hasOwn(values, name) ? values[name] : undefined) ?? fallback;
    if (value === undefined) unset.add(name);
    return value ?? "";
  };
  return { server: rewritten(server, (text) => text.replace(REFERENCE, expansion)), unset: [...unset] };
}
