import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { headedList } from "../../base/wording.ts";
import { loadHarnessFiles } from "../../harness/load.ts";
import type { Described, LoadedHarness, Subagent } from "../../harness/loaded/loaded-harness.ts";
import { readLoaded } from "../../harness/loaded/read-loaded.ts";
import type { AgentCall } from "../agent.ts";
import { workdirOf } from "../sandbox/sandbox.ts";
import { readingTools, writingTools } from "./file-tools.ts";
import { Guide } from "./guidance.ts";
import { Hooks } from "./hooks/hooks.ts";
import { supervisor } from "./hooks/supervisor.ts";
import { type Actor, converse, type LoopContext } from "./loop.ts";
import { McpServers } from "./mcp/servers.ts";
import { Permissions } from "./permissions.ts";
import { bashTool, folderVariables, type Surroundings } from "./shell.ts";
import { listedName, skillTool, withFolder } from "./skill-tool.ts";
import { isFromMcp } from "./tool-names.ts";
import { defineTool, findNamed, type Tool } from "./tools.ts";
import { Workspace } from "./workspace.ts";

const GROUND_RULES =
  "You work alone in a workspace, through tools, and nobody can answer questions. Paths are relative to the " +
  "workspace. Your first answer without a tool call is your last.";

/** What a solver and its subagents share. */
interface Outfit {
  context: LoopContext;
  harness: LoadedHarness;
  surroundings: Surroundings;
  hooks: Hooks;
  servers: McpServers;
}

/** The solver under its harness. */
export async function solver(context: LoopContext): Promise<Actor> {
  const { call } = context;
  const harness = readLoaded(await loadHarnessFiles(call.folders.workspace, call.project?.harness));
  const surroundings = harness.isNative ? await surroundingsOf(call, harness) : {};
  const hooks = new Hooks(call, harness.hooks, surroundings);
  const servers = new McpServers(call, surroundings);
  const endProcesses = async () => void (await Promise.all([hooks.close(), servers.close()]));
  try {
    await servers.start(harness.servers);
    const actor = await actorOf({ context, harness, surroundings, hooks, servers });
    const sayEnd = () => hooks.fire("SessionEnd", { subject: "other", fields: { reason: "other" } });
    return { ...actor, close: async () => void (await sayEnd().finally(endProcesses)) };
  } catch (error) {
    await endProcesses();
    throw error;
  }
}

async function surroundingsOf(call: AgentCall, { variables }: LoadedHarness) {
  const { folders } = call;
  // Many hooks open the transcript. Ours has another form than they expect, so theirs is empty.
  const transcript = join(folders.tmp, "harness2-transcript.jsonl");
  await writeFile(transcript, "");
  return {
    variables: { ...variables, ...folderVariables(call) },
    exportsFile: join(folders.tmp, "harness2-exports.sh"),
    transcript,
  };
}

async function actorOf(outfit: Outfit, subagent?: Subagent): Promise<Actor> {
  const { context, harness, hooks, servers } = outfit;
  const { call } = context;
  const [ofAll, own] = [new Permissions(harness.rules), new Permissions(subagent?.rules ?? [])];
  const hides = (path: string) => ofAll.hides(path) || own.hides(path);
  const [disk, view] = [call.sandbox?.disk, call.project && { hides }];
  const workspace = await (disk
    ? Workspace.ofContainer(disk, workdirOf(call), view)
    : Workspace.open(workdirOf(call), ".", view));
  const permitted = (tools: Tool[]) => own.restrict(ofAll.restrict(tools, workspace), workspace);
  const guide = new Guide(harness, workspace);
  const bash = permitted([bashTool(call, outfit.surroundings)]);
  const tools = [
    ...guide.attachTo(permitted([...readingTools(workspace, call.signal), ...writingTools(workspace)])),
    ...bash,
    ...permitted([
      skillTool(harness, workspace.root, hooks, bash[0]),
      ...(subagent ? [] : [delegateTool(outfit)]),
      ...servers.tools,
    ]),
  ];
  const offered = (tool: string, components: Described[]) =>
    components
      .filter(
        ({ name }) => tools.some((each) => each.name === tool) && ofAll.allows(tool, name) && own.allows(tool, name),
      )
      .map(({ name, description }) => `${name}: ${description}`);
  const texts = [
    ...(subagent ? [subagent.body] : []),
    ...(subagent && !harness.isNative ? [] : await guide.alwaysOn()),
    ...harness.skills.filter(({ name }) => subagent?.skills.includes(name)).map(withFolder),
    ...(tools.some(({ name }) => isFromMcp(name)) ? servers.instructions : []),
  ];
  const instructions = [
    GROUND_RULES,
    ...texts.map((text) => text.trim()),
    ...headedList(
      "Skills. When one applies, load it with the skill tool before you start:",
      offered("skill", harness.skills),
    ),
    ...headedList("Subagents, for the delegate tool:", offered("delegate", harness.subagents)),
    ...headedList("Scripts, to run with the bash tool:", harness.scripts),
  ].join("\n\n");
  return { name: subagent?.name, instructions, tools, supervisor: supervisor(call, hooks, subagent) };
}

function delegateTool(outfit: Outfit): Tool {
  return defineTool(
    "delegate",
    "Hand a job to a listed subagent. It shares your files but not this conversation, and returns its answer.",
    async ({ name, prompt }) => {
      const actor = await actorOf(
        outfit,
        findNamed("subagent", outfit.harness.subagents, listedName(outfit.harness, name)),
      );
      return (await converse(outfit.context, actor, { prompt, images: [] })) || "The subagent said nothing.";
    },
  );
}
