import type { AgentCall } from "../agent.ts";
import { EDITABLE_FOLDER } from "../call-folders.ts";
import { readingTools, removeTool, writingTools } from "./file-tools.ts";
import type { Actor } from "./loop.ts";
import { Workspace } from "./workspace.ts";

const GROUND_RULES =
  "You work alone on the files under context/, through tools, and nobody can answer questions. Paths are relative " +
  "to the workspace, so they begin with context/. You cannot run anything. Your first answer without a tool call " +
  "is your reply.";

/** Every role but the solver. The harness that it reads is data here: none of its text or hooks applies. */
export async function reviewer({ role, folders, signal }: AgentCall): Promise<Actor> {
  const workspace = await Workspace.open(folders.workspace, EDITABLE_FOLDER);
  const tools = readingTools(workspace, signal);
  if (role !== "proposer" && role !== "composer") return { instructions: GROUND_RULES, tools };
  return {
    instructions: `${GROUND_RULES} You can change files only inside ${EDITABLE_FOLDER}/.`,
    tools: [...tools, ...writingTools(workspace), removeTool(workspace)],
  };
}
