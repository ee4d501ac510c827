import type { AgentSettings } from "../../../events/agent.ts";
import { Component, type SolverProfile } from "../../../events/roles/solver-profile.ts";
import { layoutTargetOf } from "../../agents/acp/known-agents.ts";
import { takesComponent } from "../../agents/untaken.ts";
import type { Files } from "../../base/blobs/folder.ts";
import { carriedIn } from "../../harness/carried.ts";
import { originOf } from "../../harness/origin.ts";
import { HOOKS_PATH, isScript, skillName, subagentName } from "../../harness/surface.ts";

const IS_OF: Record<Component, (path: string) => boolean> = {
  skills: (path) => skillName(path) !== undefined,
  scripts: isScript,
  subagents: (path) => subagentName(path) !== undefined,
  hooks: (path) => path === HOOKS_PATH,
};

/**
 * Every kind of agent but `command` is handed all the components that it can take. What a user's own program does with them is not known, so
 * it is taken to use the kinds that its harness has, unless the settings list them.
 */
export function solverProfile(solver: AgentSettings, harness: Files, listed: Component[] | undefined): SolverProfile {
  const { kind, model = null, timeoutSeconds, maxTurns, maxUsd = null, sandbox, allowHosts = [] } = solver;
  const isUsed = (component: Component) =>
    listed?.includes(component) ??
    (kind === "command"
      ? [...harness.keys()].some(IS_OF[component])
      : takesComponent(layoutTargetOf(solver), component));
  const limits = { timeoutSeconds, maxTurns, maxUsd, hosts: sandbox === "none" ? null : allowHosts };
  const layout = originOf(harness)?.layout;
  const carries = [...harness.keys()].some(carriedIn(harness));
  const ofHarness = { ...(layout && { layout }), ...(carries && { carries }) };
  return { kind, model, components: Component.options.filter(isUsed), ...ofHarness, limits };
}
