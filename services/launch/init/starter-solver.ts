import type { AgentKind } from "../../../events/agent.ts";
import { CLI_PROVIDERS, type CliKind } from "../../agents/cli/kinds.ts";
import { isInstalled } from "../../agents/process/environment.ts";
import { PROVIDERS } from "../../agents/providers.ts";
import { type Environment, variable } from "../../base/environment.ts";
import { detectLayout } from "../../harness/layouts/layouts.ts";

const STARTER_MODELS = [
  { provider: "anthropic", name: "claude-sonnet-4-6" },
  { provider: "openai", name: "gpt-5.4" },
  { provider: "google", name: "gemini-2.5-pro" },
] as const;
const PROGRAMS: Record<CliKind, string> = { "claude-code": "claude", codex: "codex", opencode: "opencode" };

export interface StarterSolver {
  kind: AgentKind;
  model: string;
  keyVariable: string;
}

/** Of the models that the kind can use, the first whose key is set. */
export function starterSolver(environment: Environment, cli?: CliKind): StarterSolver {
  const usable = STARTER_MODELS.filter(({ provider }) => !cli || CLI_PROVIDERS[cli].includes(provider));
  const candidates = usable.flatMap(({ provider, name }) =>
    PROVIDERS[provider].keyVariables.map((keyVariable) => ({ model: `${provider}/${name}`, keyVariable })),
  );
  const chosen = candidates.find(({ keyVariable }) => variable(environment, keyVariable)) ?? candidates[0];
  if (!chosen) throw new Error("no provider names a key variable");
  return { kind: cli ?? "builtin", ...chosen };
}

/** The agent CLIs whose files a project holds, the likeliest first. */
export async function agentsOf(directory: string): Promise<CliKind[]> {
  const likeliest = await detectLayout(directory);
  if (likeliest === "portable" || likeliest === "original") return [];
  const kinds = new Set(likeliest === "gemini" ? [] : [likeliest]);
  for (const kind of Object.keys(PROGRAMS) as CliKind[])
    if ((await detectLayout(directory, kind)) === kind) kinds.add(kind);
  return [...kinds];
}

export async function firstInstalled(kinds: CliKind[], environment: Environment): Promise<CliKind | undefined> {
  for (const kind of kinds) if (await isInstalled(PROGRAMS[kind], environment)) return kind;
  return undefined;
}
