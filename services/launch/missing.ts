import type { AgentSettings } from "../../events/agent.ts";
import { AGENT_OF_ROLE } from "../../events/role.ts";
import type { AgentLoader } from "../agents/registry.ts";
import type { Environment } from "../base/environment.ts";

/** What this machine lacks to run the agents. A lack that several share is one line that names them all. */
export async function missingForAgents(
  agents: Record<string, AgentSettings>,
  environment: Environment,
  agentOf: AgentLoader,
  signal?: AbortSignal,
): Promise<string[]> {
  const lacking = new Map<string, string[]>();
  for (const name of new Set(Object.values(AGENT_OF_ROLE))) {
    const settings = agents[name];
    if (!settings) continue;
    const agent = await agentOf(settings.kind);
    for (const lack of await agent.missing(settings, environment, signal)) {
      lacking.set(lack, [...(lacking.get(lack) ?? []), name]);
    }
  }
  return [...lacking].map(([lack, names]) => `${names.join(", ")}: ${lack}`);
}
