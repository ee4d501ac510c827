import { resolve as resolvePath } from "node:path";
import { type AgentKind, type AgentSettings, type Confinement, callsNoModel } from "../../../events/agent.ts";
import type { AgentName } from "../../../events/refine/terms.ts";
import { ACP_PROVIDERS, knownAgent } from "../../agents/acp/known-agents.ts";
import { CLI_PROVIDERS, type CliKind } from "../../agents/cli/kinds.ts";
import { MIN_THINKING_ANSWER_TOKENS, thinkingOf } from "../../agents/model-traits.ts";
import { OPENAI_API_PROVIDERS, PROVIDER_NAMES, type ProviderName, parseModel } from "../../agents/providers.ts";
import { refusal } from "../../base/refusal.ts";
import { type AgentEntry, DEFAULT_MAX_TURNS, DEFAULT_TIMEOUT_SECONDS } from "./agent-entry.ts";
import type { SettingsFile } from "./settings-file.ts";

const MODEL_KEYS = [
  "effort",
  "maxOutputTokens",
  "contextWindow",
  "baseUrl",
  "api",
  "apiKeyEnv",
  "idleSeconds",
  "maxTurns",
  "gateway",
] as const;
const GATEWAY_KEYS = ["apiKeyEnv", "idleSeconds", "maxTurns", "maxUsd"] as const;
const NEEDS_GATEWAY = 'needs the gateway; remove it, or remove "gateway: false"';
const ACP_KEYS = ["variables", "homeFiles"] as const;

/** A model, and the flag or variable that named it. */
export interface ModelChoice {
  model: string;
  place: string;
}

/** The improver falls back on the solver, and the selector on the improver. */
export function resolveAgents(
  file: SettingsFile,
  choices: Partial<Record<AgentName, ModelChoice>>,
  confinement: Confinement,
  projectDirectory: string,
  solverKind?: AgentKind,
): Record<AgentName, AgentSettings> {
  const resolve = (name: AgentName, fallback: AgentEntry) => {
    const written = inherit(file.values.agents?.[name] ?? {}, fallback);
    const entry = withModel(
      name === "solver" && solverKind ? withKind(written, solverKind) : written,
      choices[name]?.model,
    );
    return { entry, settings: { ...settingsOf(file, name, entry, projectDirectory, choices[name]), ...confinement } };
  };
  const solver = resolve("solver", {});
  if (callsNoModel(solver.settings.kind)) {
    // What the oracle did must reach no model, and a proof must cost nothing.
    const idle = { ...solver.settings, kind: "nop" } as const;
    return { solver: solver.settings, improver: idle, selector: idle };
  }
  const improver = resolve("improver", solver.entry);
  const selector = resolve("selector", improver.entry);
  return { solver: solver.settings, improver: improver.settings, selector: selector.settings };
}

/** A judge with no model or program of its own is the run's selector. `endpoint` comes from the environment. */
export function resolveJudge(
  file: SettingsFile,
  selector: AgentSettings,
  choice: ModelChoice | undefined,
  endpoint: Pick<AgentEntry, "baseUrl" | "apiKeyEnv">,
  projectDirectory: string,
): Omit<AgentSettings, "sandbox"> {
  const { files, sandbox, image, caps, maxTurns, toolkit, needs, price, contextWindow, ...rest } = selector;
  const written = file.values.agents?.judge ?? {};
  // A listed price is looked up again, since the user's own wins. And what holds for one server need not for another.
  const isSameServer = (endpoint.baseUrl ?? written.baseUrl ?? rest.baseUrl) === rest.baseUrl;
  const lent = {
    ...rest,
    ...(price && !price.source && { price }),
    ...(isSameServer && contextWindow && { contextWindow }),
  };
  const entry = withModel(choice ? written : inherit(written, lent), choice?.model);
  const served = kindOf(entry) === "command" ? entry : { ...entry, ...endpoint };
  return settingsOf(file, "judge", served, projectDirectory, choice);
}

function settingsOf(
  file: SettingsFile,
  name: string,
  entry: AgentEntry,
  projectDirectory: string,
  choice?: ModelChoice,
) {
  const placeOf = (key: string) => (key === "model" && choice?.place) || file.placeOf(["agents", name, key]);
  // "~/" stays, for each worker to read as its own home.
  const mounts = entry.mounts?.map((path) => resolveMount(path, projectDirectory));
  return { ...complete(entry, file.values.prices, placeOf), ...(mounts && { mounts }) };
}

function kindOf(entry: AgentEntry): AgentSettings["kind"] {
  return entry.kind ?? (entry.command ? "command" : "builtin");
}

/** An entry that names no model or program of its own only adjusts the agent it falls back on. */
function inherit(entry: AgentEntry, fallback: AgentEntry): AgentEntry {
  const standsAlone = entry.model || entry.command || (entry.kind && entry.kind !== kindOf(fallback));
  return standsAlone ? entry : { ...fallback, ...entry };
}

function withKind({ command, variables, homeFiles, ...entry }: AgentEntry, kind: AgentKind): AgentEntry {
  return { ...entry, kind };
}

/**
 * Changing the model drops the old price and context window, and changing the provider drops the old key, which must not be sent
 * elsewhere.
 */
function withModel(entry: AgentEntry, model: string | undefined): AgentEntry {
  if (model === undefined || entry.model === undefined) return model ? { ...entry, model } : entry;
  if (model === entry.model) return entry;
  const { price, contextWindow, baseUrl, api, apiKeyEnv, ...rest } = entry;
  const sameProvider = parseModel(model)?.provider === parseModel(entry.model)?.provider;
  return sameProvider ? { ...rest, baseUrl, ...(api && { api }), apiKeyEnv, model } : { ...rest, model };
}

type PlaceOf = (key: string) => string;

function complete(
  entry: AgentEntry,
  prices: SettingsFile["values"]["prices"],
  placeOf: PlaceOf,
): Omit<AgentSettings, "sandbox"> {
  const kind = kindOf(entry);
  if (callsNoModel(kind)) {
    const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, env = [], allowHosts, mounts } = entry;
    return {
      kind,
      timeoutSeconds,
      maxTurns: 1,
      maxUsd: 0,
      env,
      ...(allowHosts && { allowHosts }),
      ...(mounts && { mounts }),
    };
  }
  const foreign = kind !== "acp" && ACP_KEYS.find((key) => entry[key] !== undefined);
  if (foreign) throw refusal(placeOf(foreign), `has no effect on a ${kind} agent; remove it, or set "kind: acp"`);
  if (kind === "command") checkCommand(entry, placeOf);
  else if (kind === "builtin") checkBuiltin(entry, placeOf);
  else if (kind === "acp") checkAcp(entry, placeOf);
  else checkCli(kind, entry, placeOf);
  const price = entry.price ?? Object.entries(prices ?? {}).find(([model]) => model === entry.model)?.[1];
  return {
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    maxTurns: DEFAULT_MAX_TURNS,
    ...entry,
    ...(price && { price }),
    kind,
    env: [...new Set(entry.env)].sort(),
  };
}

function checkCommand(entry: AgentEntry, placeOf: PlaceOf): void {
  if (!entry.command) throw refusal(placeOf("command"), "is missing; name the program, such as [node, ./my-agent.mjs]");
  const unused = MODEL_KEYS.find((key) => entry[key] !== undefined);
  if (unused) throw refusal(placeOf(unused), "has no effect on a command agent; remove it");
}

function checkBuiltin(entry: AgentEntry, placeOf: PlaceOf): void {
  if (entry.gateway !== undefined) throw refusal(placeOf("gateway"), "has no effect on a builtin agent; remove it");
  checkModel(entry, placeOf);
  checkEffort(entry, placeOf);
}

function checkEffort(entry: AgentEntry, placeOf: PlaceOf): void {
  const { model = "", effort, maxOutputTokens = Number.POSITIVE_INFINITY } = entry;
  const thinking = effort && thinkingOf(model);
  if (thinking === "none")
    throw refusal(placeOf("effort"), `has no effect on ${model}, which cannot reason; remove it`);
  if (thinking === "budget" && maxOutputTokens < MIN_THINKING_ANSWER_TOKENS) {
    const fix = `raise it to ${MIN_THINKING_ANSWER_TOKENS}, or remove effort`;
    throw refusal(placeOf("maxOutputTokens"), `leaves ${model} no room to think; ${fix}`);
  }
}

function checkCli(kind: CliKind, entry: AgentEntry, placeOf: PlaceOf): void {
  checkModel(entry, placeOf);
  const provider = providerAmong(CLI_PROVIDERS[kind], kind, entry, placeOf);
  if (kind === "codex" && entry.maxOutputTokens !== undefined) {
    throw refusal(placeOf("maxOutputTokens"), "has no effect on a codex agent; remove it");
  }
  checkEffort(entry, placeOf);
  if (entry.api === "chat" && (kind === "codex" || provider === "openai")) {
    const fix = 'remove it, or use "kind: opencode" with an openai-compatible model';
    throw refusal(placeOf("api"), `${kind} asks this provider only in the responses API; ${fix}`);
  }
  checkGateway(provider, entry, placeOf);
}

function checkAcp({ command, ...entry }: AgentEntry, placeOf: PlaceOf): void {
  if (!command) throw refusal(placeOf("command"), "is missing; name the agent's program, such as [gemini] or [pi-acp]");
  checkModel(entry, placeOf);
  const known = knownAgent(command);
  const provider = providerAmong(known?.providers ?? ACP_PROVIDERS, known?.title ?? "an ACP agent", entry, placeOf);
  const untold = !known && (["effort", "api"] as const).find((key) => entry[key] !== undefined);
  if (untold)
    throw refusal(placeOf(untold), "cannot be passed to this agent; set it in command, variables or homeFiles");
  checkEffort(entry, placeOf);
  checkGateway(provider, entry, placeOf);
  if (entry.gateway === false && entry.maxOutputTokens) throw refusal(placeOf("maxOutputTokens"), NEEDS_GATEWAY);
}

function providerAmong(providers: ProviderName[], agent: string, { model = "" }: AgentEntry, placeOf: PlaceOf) {
  const provider = providers.find((known) => known === parseModel(model)?.provider);
  if (provider) return provider;
  throw refusal(placeOf("model"), `${agent} cannot use this provider; choose a model of ${providers.join(", ")}`);
}

function checkGateway(provider: ProviderName, entry: AgentEntry, placeOf: PlaceOf): void {
  if (entry.gateway === false && provider === "azure") {
    throw refusal(placeOf("gateway"), "an azure model needs the gateway; remove this line");
  }
  const unused = entry.gateway === false && GATEWAY_KEYS.find((key) => entry[key] !== undefined);
  if (unused) throw refusal(placeOf(unused), NEEDS_GATEWAY);
}

function checkModel({ kind = "builtin", command, model, baseUrl, api }: AgentEntry, placeOf: PlaceOf): void {
  if (command) throw refusal(placeOf("command"), `has no effect on a ${kind} agent; remove it, or set "kind: command"`);
  if (!model) {
    throw refusal(placeOf("model"), 'no model is set; add "model: PROVIDER/MODEL" here, or pass --model');
  }
  const provider = parseModel(model)?.provider;
  if (!provider || /\s/.test(model)) {
    const prefix = /^([\w-]{1,20})\/\S+$/.exec(model)?.[1];
    const problem = prefix ? `unknown provider "${prefix}"` : "must be PROVIDER/MODEL, with no spaces";
    throw refusal(placeOf("model"), `${problem}; the providers are ${PROVIDER_NAMES.join(", ")}`);
  }
  if (api && !OPENAI_API_PROVIDERS.includes(provider)) {
    throw refusal(placeOf("api"), `is only for the providers ${OPENAI_API_PROVIDERS.join(", ")}; remove it`);
  }
  if (provider === "openai-compatible" && !baseUrl) {
    throw refusal(
      placeOf("model"),
      "an openai-compatible model needs the agent's baseUrl in the settings file; add it",
    );
  }
}

/** A path in the home folder stays as it is written, since each worker has a home of its own. */
export function resolveMount(path: string, projectDirectory: string): string {
  return path.startsWith("~/") ? path : resolvePath(projectDirectory, path);
}
