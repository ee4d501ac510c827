// How an ACP agent is started: what any agent is given, then what a known one needs, then the user's own settings.
import type { Environment } from "../../base/environment.ts";
import type { AgentCall } from "../agent.ts";
import type { CliSetup } from "../cli/adapter.ts";
import { withPinnedFiles } from "../command/users-command.ts";
import { PROVIDERS, type ProviderName } from "../providers.ts";
import { type Furnishing, plainInstructions } from "./furnishing.ts";
import { gemini } from "./gemini.ts";
import { type KnownAgent, knownAgent } from "./known-agents.ts";
import { pi } from "./pi.ts";

const FURNISHERS: Record<KnownAgent["name"], (setup: CliSetup) => Promise<Furnishing>> = { gemini, pi };
const PLACEHOLDER = /\$(?:\{(\w+)\}|(\w+))/g;

export interface Launch extends Omit<Furnishing, "args"> {
  command: string[];
}

export async function launchOf(setup: CliSetup): Promise<Launch> {
  const { call, model, baseUrl, key } = setup;
  const { command = [], variables = {}, homeFiles = {} } = call.settings;
  const known = knownAgent(command);
  const furnishing = known ? await FURNISHERS[known.name](setup) : await unknownAgent(call);
  const named: Environment = {
    HARNESS2_GATEWAY_URL: key && withoutVersion(baseUrl),
    HARNESS2_GATEWAY_KEY: key,
    HARNESS2_MODEL_NAME: model.name,
    HOME: call.folders.home,
  };
  // Any other `$WORD` stays, since it may be meant for the agent.
  const filled = (text: string) =>
    text.replace(PLACEHOLDER, (whole, braced = "", bare = "") =>
      Object.hasOwn(named, braced + bare) ? (named[braced + bare] ?? whole) : whole,
    );
  const allFilled = (texts: Record<string, string>) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, filled(text)]));
  return {
    command: [...withPinnedFiles(command, call.folders).map(filled), ...furnishing.args],
    variables: { ...named, ...providerVariables(setup), ...furnishing.variables, ...allFilled(variables) },
    files: { ...furnishing.files, ...allFilled(homeFiles) },
    preface: furnishing.preface,
  };
}

/** The protocol has no system prompt, so the first message is the one way into every agent. */
async function unknownAgent(call: AgentCall): Promise<Furnishing> {
  return { args: [], variables: {}, files: {}, preface: await plainInstructions(call) };
}

/** Those that the provider's own libraries read. They also take the place of a real key that `env` names. */
function providerVariables({ call, model, baseUrl, key }: CliSetup): Environment {
  const dialect = model.provider === "anthropic" || model.provider === "google" ? model.provider : "openai";
  const addresses: Partial<Record<ProviderName, Environment>> = {
    anthropic: { ANTHROPIC_BASE_URL: withoutVersion(baseUrl) },
    google: { GOOGLE_GEMINI_BASE_URL: withoutVersion(baseUrl) },
    openai: { OPENAI_BASE_URL: baseUrl, OPENAI_API_BASE: baseUrl },
  };
  const keyNames = [dialect, model.provider].flatMap((provider) => PROVIDERS[provider as ProviderName].keyVariables);
  const keys = [...keyNames, call.settings.apiKeyEnv ?? []].flat().map((name) => [name, key]);
  return { ...(baseUrl && addresses[dialect]), ...(key && Object.fromEntries(keys)) };
}

function withoutVersion(baseUrl: string | undefined): string | undefined {
  return baseUrl?.replace(/\/v1(?:beta)?\/?$/, "");
}
