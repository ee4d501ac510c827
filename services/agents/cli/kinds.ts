import type { AgentKind } from "../../../events/agent.ts";
import type { ProviderName } from "../providers.ts";

export type CliKind = Exclude<AgentKind, "builtin" | "command" | "acp" | "oracle" | "nop">;

/** The providers whose API each CLI speaks. */
export const CLI_PROVIDERS: Record<CliKind, ProviderName[]> = {
  opencode: ["anthropic", "openai", "google", "openai-compatible"],
  codex: ["openai", "azure", "openai-compatible"],
  "claude-code": ["anthropic"],
};
