import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { type ModelName, PROVIDER_NAMES, PROVIDERS, parseModel } from "../providers.ts";

/** Where a model is and how to sign in to it. */
export interface Endpoint extends ModelName {
  baseUrl: string | undefined;
  key: { variable: string; value: string } | undefined;
}

export function findEndpoint(settings: AgentSettings, environment: Environment): Endpoint | { problem: string } {
  const model = parseModel(settings.model ?? "");
  if (!model) {
    const given = settings.model ? `the model ${JSON.stringify(settings.model)} is not understood` : "no model is set";
    return { problem: `${given}: write model: PROVIDER/NAME, with one of ${PROVIDER_NAMES.join(", ")}` };
  }
  const provider = PROVIDERS[model.provider];
  const variables = settings.apiKeyEnv ? [settings.apiKeyEnv] : provider.keyVariables;
  const key = variables
    .map((variable) => ({ variable, value: environment[variable]?.trim() ?? "" }))
    .find(({ value }) => value);
  if (!key && (settings.apiKeyEnv || !provider.keyOptional)) {
    return { problem: `${variables[0]} is not set, and ${settings.model} needs it: export it or put it in .env` };
  }
  if (key && /[^ -~]/.test(key.value)) {
    return { problem: `${key.variable} holds a line break or a character that no key has: copy the key again` };
  }
  if (model.provider === "vertex" && !key && !environment.GOOGLE_CLOUD_PROJECT) {
    return { problem: `${settings.model} needs GOOGLE_CLOUD_PROJECT or ${variables[0]}: export one or put it in .env` };
  }
  if (settings.baseUrl === undefined && model.provider !== "openai-compatible") {
    return { ...model, key, baseUrl: provider.baseUrl };
  }
  const url = URL.parse(settings.baseUrl ?? "");
  if (!url || !/^https?:$/.test(url.protocol)) {
    return { problem: `${settings.model} needs its server's address: write, say, baseUrl: http://127.0.0.1:8080/v1` };
  }
  // The providers' own tools take a bare host and add the API's version themselves.
  if (url.pathname === "/" && provider.baseUrl) url.pathname = new URL(provider.baseUrl).pathname;
  return { ...model, key, baseUrl: url.href.replace(/\/+$/, "") };
}
