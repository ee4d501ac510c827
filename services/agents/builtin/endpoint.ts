import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { type ModelName, PROVIDER_NAMES, PROVIDERS, type ProviderName, parseModel } from "../providers.ts";

const AWS_KEY_VARIABLES = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
const AZURE_PATH = "/openai/v1";
/** A region or a resource becomes part of the host that is sent the key. */
const HOST_LABEL = /^[a-z\d][a-z\d-]*$/i;

interface Secret {
  variable: string;
  value: string;
}

/** Where a model is and how to sign in to it. */
export interface Endpoint extends ModelName {
  baseUrl: string | undefined;
  key: Secret | undefined;
  /** For Bedrock. Without `key`, `secrets` are the key's id, its secret and perhaps a session's token. */
  aws?: { region: string; secrets: Secret[] };
}

type Problem = { problem: string };

export function findEndpoint(settings: AgentSettings, environment: Environment): Endpoint | Problem {
  const model = parseModel(settings.model ?? "");
  if (!model) {
    const given = settings.model ? `the model ${JSON.stringify(settings.model)} is not understood` : "no model is set";
    return { problem: `${given}: write model: PROVIDER/NAME, with one of ${PROVIDER_NAMES.join(", ")}` };
  }
  const provider = PROVIDERS[model.provider];
  const variables = settings.apiKeyEnv ? [settings.apiKeyEnv] : provider.keyVariables;
  const [key] = secretsIn(environment, variables);
  if (!key && (settings.apiKeyEnv || !provider.keyOptional)) {
    return { problem: `${variables[0]} is not set, and ${settings.model} needs it: export it or put it in .env` };
  }
  const damage = key && damageOf([key]);
  if (damage) return damage;
  if (model.provider === "vertex" && !key && !environment.GOOGLE_CLOUD_PROJECT) {
    return { problem: `${settings.model} needs GOOGLE_CLOUD_PROJECT or ${variables[0]}: export one or put it in .env` };
  }
  const cloud = CLOUDS[model.provider]?.(settings, environment, key) ?? { baseUrl: provider.baseUrl };
  if ("problem" in cloud) return cloud;
  if (settings.baseUrl === undefined && model.provider !== "openai-compatible") return { ...model, key, ...cloud };
  const url = URL.parse(settings.baseUrl ?? "");
  if (!url || !/^https?:$/.test(url.protocol)) {
    return { problem: `${settings.model} needs its server's address: write, say, baseUrl: http://127.0.0.1:8080/v1` };
  }
  // The providers' own tools take a bare host and add the API's version themselves.
  if (url.pathname === "/" && provider.baseUrl) url.pathname = new URL(provider.baseUrl).pathname;
  if (url.pathname === "/" && model.provider === "azure") url.pathname = AZURE_PATH;
  return { ...model, key, ...cloud, baseUrl: url.href.replace(/\/+$/, "") };
}

/** For `Agent.missing`. */
export function missingForEndpoint(settings: AgentSettings, environment: Environment): string[] {
  const endpoint = findEndpoint(settings, environment);
  return "problem" in endpoint ? [endpoint.problem] : [];
}

type Cloud = (
  settings: AgentSettings,
  environment: Environment,
  key: Secret | undefined,
) => Pick<Endpoint, "baseUrl" | "aws"> | Problem;

const CLOUDS: Partial<Record<ProviderName, Cloud>> = {
  bedrock({ model }, environment, key) {
    const region = (environment.AWS_REGION || environment.AWS_DEFAULT_REGION || "").trim();
    if (!HOST_LABEL.test(region)) {
      return { problem: `${model} needs AWS_REGION, such as us-east-1: export it or put it in .env` };
    }
    const secrets = key ? [] : secretsIn(environment, AWS_KEY_VARIABLES);
    if (!key && secrets[1]?.variable !== "AWS_SECRET_ACCESS_KEY") {
      const ways = "AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
      return { problem: `${model} needs ${ways}: export them or put them in .env (profiles and roles are not read)` };
    }
    return (
      damageOf(secrets) ?? { baseUrl: `https://bedrock-runtime.${region}.amazonaws.com`, aws: { region, secrets } }
    );
  },

  azure({ model, baseUrl }, environment) {
    const resource = environment.AZURE_RESOURCE_NAME?.trim() ?? "";
    return baseUrl || HOST_LABEL.test(resource)
      ? { baseUrl: baseUrl ?? `https://${resource}.openai.azure.com${AZURE_PATH}` }
      : { problem: `${model} needs its resource's name in AZURE_RESOURCE_NAME, or its address in baseUrl: set one` };
  },
};

function secretsIn(environment: Environment, variables: string[]): Secret[] {
  return variables
    .map((variable) => ({ variable, value: environment[variable]?.trim() ?? "" }))
    .filter(({ value }) => value);
}

function damageOf(secrets: Secret[]): Problem | undefined {
  const damaged = secrets.find(({ value }) => /[^ -~]/.test(value));
  return (
    damaged && { problem: `${damaged.variable} holds a line break or a character that no key has: copy the key again` }
  );
}
