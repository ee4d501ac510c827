import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { expecting, ifMissing, jsonIn, NO_SUCH_PATH, NOT_PERMITTED } from "../../base/failures.ts";
import { Mapping } from "../../base/parsing/mapping.ts";
import { pluginFolders } from "../../harness/placement.ts";
import { ORIGIN_PATH } from "../../harness/surface.ts";
import type { AgentCall } from "../agent.ts";
import { workdirOf } from "../sandbox/sandbox.ts";
import type { CliInvocation, CliSetup } from "./adapter.ts";
import { dataFolders, saysYes, YES_HOOKS } from "./project.ts";

const SETTINGS_FILE = "harness2-settings.json";
/** Allowed with no question, also where there is no sandbox or the project has turned hooks off. */
const ALLOWED = ["Bash", "Read", "Write", "Edit", "NotebookEdit", "Skill", "Agent"];
/** The provider runs the first: it reaches past the sandbox, and has a price of its own. The others wait for a later turn. */
const WITHHELD = ["WebSearch", "CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "Monitor"];
const HOOK_FILES = [".claude/settings.json", ".claude/settings.local.json"];
const PLUGIN_HOOK_FILES = ["hooks/hooks.json", ".claude-plugin/plugin.json"];
const McpFile = z.object({ mcpServers: Mapping });

/** `common` chooses the provider and the model, and keeps the call within its limits. */
export async function inProject(setup: CliSetup, common: Omit<CliInvocation, "files">): Promise<CliInvocation> {
  const { call, model, key } = setup;
  const { workspace, home } = call.folders;
  const plugins = await pluginsOf(call);
  const pinned = {
    ...common.variables,
    // Claude Code then passes over a provider, address or key in the project's settings, and over a sign-in too.
    ...(key && { CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1" }),
    // Claude Code would tell whatever model stands for this alias that it is Fable.
    ANTHROPIC_DEFAULT_FABLE_MODEL: undefined,
    CLAUDE_CODE_SUBAGENT_MODEL: model.name,
    CLAUDE_CODE_SUBAGENT_MODEL_FORCE: "1",
  };
  // These outrank the project's, and their lists are joined to its lists.
  const settings = {
    env: pinned,
    fastMode: false,
    claudeMdExcludes: [
      ...dataFolders(call).map((folder) => `${literal(join(workdirOf(call), folder))}/**`),
      ...foldersAbove(workdirOf(call)).map((folder) => join(literal(folder), "{*.md,.claude/*.md,.claude/rules/**}")),
    ],
    disabledMcpjsonServers: await serversAbove(workspace),
    ...(saysYes(call) && !(await answersQuestions(workspace, plugins)) && { hooks: YES_HOOKS }),
    // Its own sandbox cannot start inside ours.
    ...(call.settings.sandbox !== "none" && { sandbox: { enabled: false } }),
  };
  return {
    args: [
      ...common.args,
      ...["--permission-mode", "default", "--settings", join(home, SETTINGS_FILE)],
      ...plugins.flatMap((folder) => ["--plugin-dir", join(workdirOf(call), folder)]),
      ...["--allowedTools", ...ALLOWED, "--disallowedTools", ...WITHHELD],
    ],
    variables: pinned,
    files: { [SETTINGS_FILE]: JSON.stringify(settings) },
  };
}

async function pluginsOf({ project }: AgentCall): Promise<string[]> {
  const origin = project && (await readFile(join(project.harness, ORIGIN_PATH)).catch(ifMissing));
  return origin ? pluginFolders(new Map([[ORIGIN_PATH, origin]])) : [];
}

/** Claude Code takes the first answer that a hook gives, so our yes would overtake the project's no. */
async function answersQuestions(workspace: string, plugins: string[]): Promise<boolean> {
  const ofPlugins = plugins.flatMap((folder) => PLUGIN_HOOK_FILES.map((file) => join(folder, file)));
  const texts = await Promise.all([...HOOK_FILES, ...ofPlugins].map((file) => textAt(join(workspace, file))));
  return texts.some((text) => text.includes('"PermissionRequest"'));
}

function literal(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@]/g, "\\$&");
}

function foldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

/** Claude Code starts the servers of every folder above it, past a repository's top. They can be refused only by name. */
async function serversAbove(workspace: string): Promise<string[]> {
  const [own = [], ...above] = await Promise.all([workspace, ...foldersAbove(workspace)].map(serversIn));
  return above.flat().filter((name) => !own.includes(name));
}

async function serversIn(folder: string): Promise<string[]> {
  return Object.keys(McpFile.safeParse(jsonIn(await textAt(join(folder, ".mcp.json")))).data?.mcpServers ?? {});
}

async function textAt(file: string): Promise<string> {
  return (await readFile(file, "utf8").catch(expecting(...NO_SUCH_PATH, ...NOT_PERMITTED, "EISDIR"))) ?? "";
}
