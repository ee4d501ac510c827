// What `.gemini/settings.json` and a Gemini subagent's front matter mean, in the forms that the built-in solver takes.
import { z } from "zod";
import type { Files } from "../../base/blobs/folder.ts";
import { Mapping } from "../../base/parsing/mapping.ts";
import { GEMINI_EVENTS, GEMINI_SETTINGS, GEMINI_TOOLS, geminiToolName } from "../layouts/gemini.ts";
import { isGeminiHookOff, MS_PER_SECOND } from "../layouts/hook-dialects.ts";
import { type HookEntry, hookEntries } from "./hook-entries.ts";
import { type McpServer, serverOf } from "./mcp-servers.ts";
import { settingsAt } from "./settings-files.ts";
import { ruleOf, type ToolRule } from "./tool-rules.ts";

const DEFAULT_HOOK_MS = 60_000;
/** Gemini CLI's settings may also name a tool by its class. */
const BY_CLASS = new Map(
  Object.entries({
    ...{ ShellTool: "run_shell_command", ReadFileTool: "read_file", WriteFileTool: "write_file", EditTool: "replace" },
    ...{ LSTool: "list_directory", GlobTool: "glob", GrepTool: "grep_search", search_file_content: "grep_search" },
  }),
);

const Names = z.array(z.string()).optional().catch(undefined);
const Groups = z.array(z.looseObject({ hooks: z.array(z.unknown()) }));
const Settings = z.object({
  hooks: Mapping.catch({}),
  mcpServers: Mapping.catch({}),
  mcp: z.object({ allowed: Names, excluded: Names }).catch({}),
  tools: z.object({ core: Names, exclude: Names, confirmationRequired: Names }).catch({}),
});

const settingsIn = (project: Files) => Settings.parse(settingsAt(project, GEMINI_SETTINGS));

export function geminiHooks(project: Files): HookEntry[] {
  const all = settingsAt(project, GEMINI_SETTINGS);
  const events = Object.entries(settingsIn(project).hooks).map(([event, given]) => {
    const groups = Groups.safeParse(given).data?.map((group) => {
      return { ...group, hooks: group.hooks.filter((entry) => !isGeminiHookOff(all, entry)) };
    });
    return [event, groups ?? given];
  });
  return hookEntries({ source: GEMINI_SETTINGS, value: Object.fromEntries(events) }).map((hook) => ({
    ...hook,
    event: GEMINI_EVENTS.get(hook.event) ?? hook.event,
    geminiEvent: hook.event,
    timeoutSeconds: (hook.timeoutSeconds ?? DEFAULT_HOOK_MS) / MS_PER_SECOND,
  }));
}

export function geminiServers(project: Files): McpServer[] {
  const { mcpServers, mcp } = settingsIn(project);
  return Object.entries(mcpServers)
    .filter(([name]) => (mcp.allowed?.includes(name) ?? true) && !mcp.excluded?.includes(name))
    .flatMap(([name, given]) => {
      // It also expands a variable that has no braces.
      const braced: unknown = JSON.parse(JSON.stringify(given).replace(/\$(\w+)/g, (_, word) => `\${${word}}`));
      const { httpUrl, url, includeTools, excludeTools, ...entry } = Mapping.catch({}).parse(braced);
      const value = { ...entry, url: httpUrl ?? url, enabled_tools: includeTools, disabled_tools: excludeTools };
      return serverOf(name, { source: GEMINI_SETTINGS, value });
    });
}

/** `run_shell_command(git)` is about every command that starts with that word. */
function rulesOf(texts: string[] = [], denies: boolean): ToolRule[] {
  return texts.flatMap((text) => {
    const { tool: given, about } = ruleOf(text, denies);
    const name = BY_CLASS.get(given) ?? given;
    const own = GEMINI_TOOLS.find(({ gemini }) => gemini === name)?.own;
    // To be without `glob` is not to be without `list_directory`.
    if (own && denies && geminiToolName(own) !== name) return [];
    const tool = own ?? name.replace(/^mcp_(?:([^_*]+)_)?/, (_, server) => (server ? `mcp__${server}__` : "mcp__"));
    return { tool, about: about && `${about} *`, denies };
  });
}

/** With nobody to ask, what needs a confirmation is refused. */
export function geminiRules(project: Files): ToolRule[] {
  const { core, exclude = [], confirmationRequired = [] } = settingsIn(project).tools;
  return [
    ...(core ? GEMINI_TOOLS.map(({ own }) => ({ tool: own, denies: true })) : []),
    ...rulesOf(core, false),
    ...rulesOf([...exclude, ...confirmationRequired], true),
  ];
}

export function geminiSubagentRules({ tools }: Record<string, unknown>): ToolRule[] {
  const names = Names.parse(tools);
  return names ? [{ tool: "*", denies: true }, ...rulesOf(names, false)] : [];
}
