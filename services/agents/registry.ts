import type { AgentKind } from "../../events/agent.ts";
import type { Agent } from "./agent.ts";

const LOADERS: Record<AgentKind, () => Promise<Agent>> = {
  builtin: async () => (await import("./builtin/builtin-agent.ts")).builtinAgent,
  command: async () => (await import("./command/command-agent.ts")).commandAgent,
  opencode: async () => (await import("./cli/cli-agent.ts")).cliAgent("opencode"),
  codex: async () => (await import("./cli/cli-agent.ts")).cliAgent("codex"),
  "claude-code": async () => (await import("./cli/cli-agent.ts")).cliAgent("claude-code"),
};

export type AgentLoader = (kind: AgentKind) => Promise<Agent>;

/** Loads only the kind asked for: the model SDKs are slow to import. */
export function loadAgent(kind: AgentKind): Promise<Agent> {
  return LOADERS[kind]();
}
