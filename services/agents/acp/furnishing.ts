import { headedList } from "../../base/wording.ts";
import { loadHarnessFiles } from "../../harness/load.ts";
import type { LoadedHarness } from "../../harness/loaded/loaded-harness.ts";
import { readLoaded } from "../../harness/loaded/read-loaded.ts";
import type { AgentCall } from "../agent.ts";
import { Guide } from "../builtin/guidance.ts";
import { Workspace } from "../builtin/workspace.ts";
import type { CliInvocation } from "../cli/adapter.ts";
import { ALONE, guidanceFor, scriptList } from "../cli/native-harness.ts";

/** What one ACP agent is given beyond its user's command. */
export interface Furnishing extends CliInvocation {
  /** Goes before the prompt, in the same message. */
  preface?: string | undefined;
}

export async function solversHarness({ folders, project }: AgentCall): Promise<LoadedHarness> {
  return readLoaded(await loadHarnessFiles(folders.workspace, project?.harness));
}

/** A role's rules, or a solver's harness of any layout, as text for an agent that can do no more than read files. */
export async function plainInstructions(call: AgentCall): Promise<string> {
  if (call.role !== "solver") return (await guidanceFor(call)).instructions;
  const harness = await solversHarness(call);
  const alwaysOn = await new Guide(harness, await Workspace.open(call.folders.workspace, ".")).alwaysOn();
  const scoped = harness.guidance.flatMap(({ path, scope }) => (scope ? `${path}, for ${scope.join(", ")}` : []));
  const skills = harness.skills.flatMap(({ folder, description }) =>
    folder ? `${folder}/SKILL.md: ${description.replace(/\s+/g, " ")}` : [],
  );
  return [
    ALONE,
    ...alwaysOn.map((text) => text.trim()),
    ...headedList("More instructions. Read each before you work on the files that it is for:", scoped),
    ...headedList("Skills. When one fits your task, read its file and follow it:", skills),
    ...scriptList(harness.scripts),
  ].join("\n\n");
}
