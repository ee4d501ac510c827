import type { AgentSettings } from "../../events/agent.ts";
import { AgentName } from "../../events/refine/terms.ts";
import { type AgentLoader, loadAgent } from "../agents/registry.ts";
import type { Environment } from "../base/environment.ts";

/** What this machine lacks to run the agents. A lack that several share is one line that names them all. */
export async function missingForAgents(
  agents: Record<AgentName, AgentSettings>,
  environment: Environment,
  agentOf: AgentLoader = loadAgent,
): Promise<string[]> {
  const lacking = new Map<string, AgentName[]>();
  for (const name of AgentName.options) {
    const agent = await agentOf(agents[name].kind);
    for (const lack of await agent.missing(agents[name], environment)) {
      lacking.set(lack, [...(lacking.get(lack) ?? []), name]);
    }
  }
  return [...lacking].map(([lack, names]) => `${names.join(", ")}: ${lack}`);
}
