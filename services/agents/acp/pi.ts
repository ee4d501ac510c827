import { join } from "node:path";
import { quoted } from "../../base/shell-quoting.ts";
import { EDITABLE_FOLDER } from "../call-folders.ts";
import type { Access, CliSetup } from "../cli/adapter.ts";
import { accessOf } from "../cli/native-harness.ts";
import { outputLimitOf } from "../cli/opencode-model.ts";
import { needsResponsesApi, thinkingOf } from "../model-traits.ts";
import { PROVIDERS, type ProviderName } from "../providers.ts";
import { type Furnishing, plainInstructions } from "./furnishing.ts";
import { REMOVAL } from "./permissions.ts";

const FOLDER = ".pi/agent";
const STARTER = `${FOLDER}/start`;
const APIS: Partial<Record<ProviderName, string>> = { anthropic: "anthropic-messages", google: "google-generative-ai" };
const READING = ["read", "ls", "grep"];
/** pi asks no questions, so a role gets only the tools that it may use. */
const TOOLS: Record<Access, string[]> = {
  solve: ["read", "bash", "edit", "write"],
  edit: [...READING, "bash", "edit", "write"],
  read: READING,
};
/** An extension that keeps an editor to its folder. */
const EDITORS_GUARD = `import { resolve } from "node:path";
const folder = resolve("${EDITABLE_FOLDER}") + "/";
export default (pi) => pi.on("tool_call", ({ toolName, input }) => {
  const isAllowed = toolName === "bash" ? ${REMOVAL}.test(input.command)
    : ${JSON.stringify(READING)}.includes(toolName) || resolve(input.path).startsWith(folder);
  if (!isAllowed) return { block: true, reason: "You may only change files, and run rm, inside ${EDITABLE_FOLDER}/." };
});
`;

/** pi, behind pi-acp. It gets the harness as text, and loads nothing from the workspace or above it. */
export async function pi(setup: CliSetup): Promise<Furnishing> {
  const { call, model, key } = setup;
  const { effort } = call.settings;
  const access = accessOf(call);
  const flags = [
    ...["--provider", model.provider, "--model", model.name, ...(effort ? ["--thinking", effort] : [])],
    ...["--tools", TOOLS[access].join(","), "--no-context-files", "--no-skills", "--no-approve"],
  ];
  const settings = { quietStartup: true, ...(key && { httpIdleTimeoutMs: 0, retry: { enabled: false } }) };
  return {
    args: [],
    // pi-acp passes no flags on, but starts the program that this names.
    variables: { PI_ACP_PI_COMMAND: join(call.folders.home, STARTER), PI_OFFLINE: "1", PI_TELEMETRY: "0" },
    files: {
      [STARTER]: `#!/bin/sh\nexec pi ${flags.map(quoted).join(" ")} "$@"\n`,
      [`${FOLDER}/settings.json`]: JSON.stringify(settings),
      [`${FOLDER}/models.json`]: JSON.stringify({ providers: providersOf(setup) }),
      [`${FOLDER}/APPEND_SYSTEM.md`]: await plainInstructions(call),
      ...(access === "edit" && { [`${FOLDER}/extensions/harness2.js`]: EDITORS_GUARD }),
    },
  };
}

/** For a model that it does not list, pi would assume the limits of its newest. So it is told of every one. */
function providersOf({ call: { settings }, model, baseUrl, key }: CliSetup): object {
  const { provider, name } = model;
  const { api, effort, contextWindow } = settings;
  const usesResponses = api ? api === "responses" : provider === "openai" || needsResponsesApi(name);
  const entry = {
    id: name,
    api: APIS[provider] ?? (usesResponses ? "openai-responses" : "openai-completions"),
    baseUrl: (baseUrl ?? PROVIDERS[provider].baseUrl)?.replace(/\/v1$/, provider === "anthropic" ? "" : "/v1"),
    input: provider === "openai-compatible" ? ["text"] : ["text", "image"],
    reasoning: effort !== undefined,
    contextWindow,
    maxTokens: outputLimitOf(settings),
    ...(provider === "anthropic" && { compat: { forceAdaptiveThinking: thinkingOf(name) === "level" } }),
  };
  // pi offers no model that has no key, and finds one by itself only for its own providers.
  const ownKey = settings.env.includes("OPENAI_API_KEY") ? "$OPENAI_API_KEY" : "none";
  const apiKey = key ?? (provider === "openai-compatible" ? ownKey : undefined);
  return { [provider]: { baseUrl: entry.baseUrl, apiKey, models: [entry] } };
}
