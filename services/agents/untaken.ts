// What a solver will go without, of a harness that was written for an agent CLI.

import { z } from "zod";
import type { AgentSettings } from "../../events/agent.ts";
import type { Component } from "../../events/roles/solver-profile.ts";
import type { Files } from "../base/blobs/folder.ts";
import { hostOf } from "../base/network/proxies.ts";
import { Mapping } from "../base/parsing/mapping.ts";
import { counted, oneLine, someOf } from "../base/wording.ts";
import { HOOK_EVENTS } from "../harness/hooks.ts";
import { GEMINI_SETTINGS } from "../harness/layouts/gemini.ts";
import { AGENT_LAYOUTS, type LayoutTarget } from "../harness/layouts/layouts.ts";
import { OPENCODE_SETTINGS } from "../harness/layouts/settings-files.ts";
import type { HookEntry } from "../harness/loaded/hook-entries.ts";
import type { LoadedHarness } from "../harness/loaded/loaded-harness.ts";
import { type McpServer, withVariables } from "../harness/loaded/mcp-servers.ts";
import { slashCommands } from "../harness/loaded/project-skills.ts";
import { asProject, readLoaded } from "../harness/loaded/read-loaded.ts";
import { CLAUDE_SETTINGS, CODEX_SETTINGS, settingsAt, settingsOf } from "../harness/loaded/settings-files.ts";
import { type Origin, originOf } from "../harness/origin.ts";
import { HOOKS_PATH } from "../harness/surface.ts";
import { layoutTargetOf } from "./acp/known-agents.ts";
import { BUILTIN_EVENTS } from "./builtin/hooks/events.ts";
import { allowsHost, parseHostRule } from "./sandbox/hosts.ts";

const MAX_NAMES_SHOWN = 8;
const SETTINGS = [...CLAUDE_SETTINGS, CODEX_SETTINGS, ...OPENCODE_SETTINGS];
/** Keys that the built-in agent takes, that are told of apart, or that harness2's own settings replace. */
const SETTLED_KEYS = new Set([
  ...["$schema", "model", "hooks", "mcp", "mcp_servers", "enableAllProjectMcpServers", "enabledMcpjsonServers"],
  ...["disabledMcpjsonServers", "disableAllHooks", "instructions", "skills", "statusLine"],
]);
const BUILTIN_KEYS = new Set([
  "env",
  "permissions",
  "permission",
  "tools",
  "developer_instructions",
  "shell_environment_policy",
]);
/** Programs and rules that only one agent can load. */
const NATIVE_PARTS = /^(?:\.opencode\/(?:plugin|tool|mode)s?|\.codex\/rules)(?=\/)|(?:^|\/)\.lsp\.json$/;
const GEMINI_SETTLED = /^(?:\$schema|model|ui|hooks|hooksConfig|mcp|mcpServers|skills)$/;
const GEMINI_RULES = /^tools\.(?:core|allowed|exclude|confirmationRequired)$/;
const GEMINI_PARTS = /^\.gemini\/(?:commands(?=\/)|policies(?=\/)|system\.md$)|^\.geminiignore$/;
/** Over the Agent Client Protocol, Gemini CLI fires no hook for a tool or a session. */
const GEMINI_FIRES = /^(?:(?:Before|After)(?:Agent|Model)|BeforeToolSelection|PreCompress)$/;
/** These fetch their package when they start. */
const FETCHING_RUNNERS = new Set(["npx", "bunx", "pnpx", "uvx", "pipx"]);
const ALWAYS_SET = ["PATH", "HOME", "TMPDIR", "PWD", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

export function allHooks({ hooks, skills, subagents }: LoadedHarness): HookEntry[] {
  return [...hooks, ...[...skills, ...subagents].flatMap((each) => each.hooks)];
}

/** The Agent Client Protocol has no hooks or subagents. Gemini CLI loads subagents from its own files. */
export function takesComponent(kind: LayoutTarget, component: Component): boolean {
  if (component === "hooks") return kind !== "acp" && kind !== "gemini";
  return component !== "subagents" || kind !== "acp";
}

/** Whether a solver of this kind runs the hook. Another agent CLI is given the hooks that a portable harness can have. */
export function takesHook(
  kind: LayoutTarget,
  origin: Origin | undefined,
  { event, geminiEvent, type, source }: HookEntry,
): boolean {
  if (kind === "command" || kind === "acp") return false;
  if (kind === "gemini") return origin?.layout === kind && GEMINI_FIRES.test(geminiEvent ?? "");
  if (!origin || origin.layout === kind) return true;
  if (kind === "builtin") return type === "command" && BUILTIN_EVENTS.some((each) => each === event);
  const isMain = source === HOOKS_PATH || source === AGENT_LAYOUTS[origin.layout].hooks;
  return type === "command" && isMain && HOOK_EVENTS.some((each) => each === event);
}

export function takesServer(kind: LayoutTarget, origin: Origin | undefined, { url, command }: McpServer): boolean {
  return kind === "builtin" ? !url && command.length > 0 : origin?.layout === kind;
}

/** One line for each kind of thing, and none when the solver takes the whole harness. */
export function untakenParts(harness: Files, solver: AgentSettings): string[] {
  const origin = originOf(harness);
  if (!origin && solver.kind !== "acp") return [];
  const kind = layoutTargetOf(solver);
  const [loaded, project] = [readLoaded(harness), asProject(harness)];
  const isOtherCli = kind !== "builtin" && kind !== "command";
  const hooks = allHooks(loaded).filter((hook) => !takesHook(kind, origin, hook));
  const servers = loaded.servers.filter((server) => !takesServer(kind, origin, server));
  const limited = loaded.subagents.filter(({ rules }) => isOtherCli && kind !== "acp" && rules.length > 0);
  const commands = origin && isOtherCli ? slashCommands(project, origin) : [];
  const isUntaken = (key: string) => !SETTLED_KEYS.has(key) && !(kind === "builtin" && BUILTIN_KEYS.has(key));
  const uncalled = [
    ...named(
      "the hooks",
      hooks.map(({ event, geminiEvent = event, type }) =>
        type === "command" ? geminiEvent : `${geminiEvent} (${type})`,
      ),
    ),
    ...named("the subagents", takesComponent(kind, "subagents") ? [] : loaded.subagents.map(({ name }) => name)),
  ];
  const foreign = [
    ...named(
      "the MCP servers",
      servers.map(({ name, url }) => (url ? `${name} (remote)` : name)),
    ),
    ...SETTINGS.flatMap((path) => named(`in ${path},`, Object.keys(settingsAt(project, path)).filter(isUntaken))),
    ...(origin?.layout === "gemini" ? ofGemini(project, kind, loaded.hooks.length > hooks.length) : []),
    ...named(
      "what is in",
      [...project.keys()].flatMap((path) => NATIVE_PARTS.exec(path)?.[0] ?? []),
    ),
    ...named(
      "the limits on the tools of",
      limited.map(({ name }) => name),
    ),
    ...(commands.length > 0 ? [counted(commands.length, "slash command")] : []),
  ];
  const layout = origin?.layout ?? "portable";
  const parts = layout === kind ? uncalled : [...uncalled, ...foreign];
  const opening =
    kind === "command"
      ? `a command solver gets this ${layout} harness as files, and must itself apply`
      : `the ${kind} solver goes without these parts of this ${layout} harness:`;
  return [
    ...(parts.length > 0 ? [`${opening} ${parts.join("; ")}`] : []),
    ...(layout === kind
      ? named("the harness does not hold these plugins, which its settings name:", pluginsElsewhere(project))
      : []),
    ...loaded.servers
      .filter((server) => takesServer(kind, origin, server))
      .flatMap((server) => unmet(server, loaded, solver)),
  ];
}

/** Gemini CLI's settings are in sections, of which a solver may take a part. */
function ofGemini(project: Files, kind: LayoutTarget, runsHooks: boolean): string[] {
  const keys = Object.entries(settingsAt(project, GEMINI_SETTINGS)).flatMap(([key, value]) =>
    GEMINI_SETTLED.test(key)
      ? []
      : Object.keys(Mapping.safeParse(value).data ?? { "": 0 }).map((part) => (part ? `${key}.${part}` : key)),
  );
  const isTaken = (key: string) => key === "context.fileName" || (kind === "builtin" && GEMINI_RULES.test(key));
  return [
    ...named(
      `in ${GEMINI_SETTINGS},`,
      keys.filter((key) => !isTaken(key)),
    ),
    ...named(
      "what is in",
      [...project.keys()].flatMap((path) => GEMINI_PARTS.exec(path)?.[0] ?? []),
    ),
    ...(runsHooks && kind !== "builtin"
      ? ["Gemini CLI's form of a hook's input and JSON answer (exit code 2 still blocks)"]
      : []),
  ];
}

/** Those that are installed for the user, or fetched as a package. */
function pluginsElsewhere(project: Files): string[] {
  const switches = settingsOf(project, CLAUDE_SETTINGS, "enabledPlugins", Mapping).flatMap(({ value }) =>
    Object.entries(value),
  );
  const packages = settingsOf(project, OPENCODE_SETTINGS, "plugin", z.array(z.string())).flatMap(({ value }) => value);
  return [
    ...[...new Map(switches)].flatMap(([name, isOn]) => (isOn ? name : [])),
    ...packages.filter((name) => !/^(?:\.|file:)/.test(name)),
  ];
}

/** What a server may need that the solver's settings do not give it. */
function unmet(declared: McpServer, { variables }: LoadedHarness, { env, sandbox, allowHosts = [] }: AgentSettings) {
  // Values stay out of this, since they may be secrets.
  const given = Object.fromEntries([...ALWAYS_SET, ...env].map((name) => [name, ""]));
  const { server, unset } = withVariables(declared, { ...given, ...variables });
  const rules = allowHosts.flatMap((text) => parseHostRule(text) ?? []);
  const closed = [server.url ?? [], server.command, Object.values(server.variables)]
    .flat()
    .flatMap((text) => URL.parse(/https?:\/\/\S+/.exec(text)?.[0] ?? "") ?? [])
    .filter((url) => !allowsHost(rules, hostOf(url), Number(url.port || (url.protocol === "http:" ? 80 : 443))));
  const [program = ""] = server.command;
  const isClosed = sandbox !== "none";
  const needs = [
    ...named("add to the solver's env", unset),
    ...named("add to its allowHosts", isClosed ? closed.map(({ host }) => host) : []),
    ...(isClosed && rules.length === 0 && FETCHING_RUNNERS.has(program)
      ? [`install its package, or add the host that ${program} fetches it from to allowHosts`]
      : []),
  ];
  return needs.length > 0 ? [`the MCP server ${oneLine(server.name)} may not work: ${needs.join("; ")}`] : [];
}

function named(heading: string, names: string[]): string[] {
  const distinct = [...new Set(names)].map((name) => oneLine(name));
  return distinct.length > 0 ? [`${heading} ${someOf(distinct, MAX_NAMES_SHOWN)}`] : [];
}
