import { type AgentKind, NO_AGENT } from "../../events/agent.ts";
import { oneLine } from "../base/wording.ts";
import type { Agent } from "./agent.ts";
import { failed, unpaid } from "./ending.ts";

const LOADERS: Record<AgentKind, () => Promise<Agent>> = {
  builtin: async () => (await import("./builtin/builtin-agent.ts")).builtinAgent,
  command: async () => (await import("./command/command-agent.ts")).commandAgent,
  opencode: async () => (await import("./cli/cli-agent.ts")).cliAgent("opencode"),
  codex: async () => (await import("./cli/cli-agent.ts")).cliAgent("codex"),
  "claude-code": async () => (await import("./cli/cli-agent.ts")).cliAgent("claude-code"),
  acp: async () => (await import("./acp/acp-agent.ts")).acpAgent,
  oracle: async () => (await import("./command/stand-ins.ts")).oracleAgent,
  nop: async () => (await import("./command/stand-ins.ts")).nopAgent,
};

const noAgent: Agent = {
  missing: async () => [],
  run: async () => unpaid({ kind: "finished" }),
};

export type AgentLoader = (kind: AgentKind) => Promise<Agent>;

/** Loads only the kind asked for: the model SDKs are slow to import. */
export async function loadAgent(kind: AgentKind): Promise<Agent> {
  if (kind === NO_AGENT) return noAgent;
  return Object.hasOwn(LOADERS, kind) ? LOADERS[kind]() : unknownAgent(kind);
}

/** A stored run may name a kind that a later release added. */
function unknownAgent(kind: string): Agent {
  const lack = `this harness2 has no agent of the kind "${oneLine(kind)}"; upgrade harness2`;
  return {
    missing: async () => [lack],
    run: async () => unpaid(failed("error", lack)),
  };
}
