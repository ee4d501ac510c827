import { z } from "zod";
import type { Endpoint } from "../builtin/endpoint.ts";

/** Anthropic refuses a smaller thinking budget, and one that is not below the output limit. */
const MIN_THINKING_TOKENS = 1_024;
const PASSED_PARAMETERS = ["alt", "beta"];

export type ApiFormat = "anthropic" | "chat" | "responses" | "gemini";

const ROUTES: { path: RegExp; format: ApiFormat; isFree?: true }[] = [
  { path: /^\/messages$/, format: "anthropic" },
  { path: /^\/messages\/count_tokens$/, format: "anthropic", isFree: true },
  { path: /^\/chat\/completions$/, format: "chat" },
  { path: /^\/responses$/, format: "responses" },
  { path: /^\/models\/([\w.-]+):(?:generateContent|streamGenerateContent)$/, format: "gemini" },
  { path: /^\/models\/([\w.-]+):countTokens$/, format: "gemini", isFree: true },
];

const Limit = z.int().positive().nullish();
/** Several answers would cost several times the output limit. */
const OneAnswer = z.literal(1).nullish();

/** The fields that decide what a request costs. The others pass as they are. */
export const Body = z.looseObject({
  model: z.string().optional(),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({}).nullish(),
  n: OneAnswer,
  max_tokens: Limit,
  max_completion_tokens: Limit,
  max_output_tokens: Limit,
  thinking: z.looseObject({ budget_tokens: z.number().optional() }).nullish(),
  generationConfig: z.looseObject({ maxOutputTokens: Limit, candidateCount: OneAnswer }).nullish(),
});
export type Body = z.infer<typeof Body>;

export interface ApiRoute {
  format: ApiFormat;
  /** What follows the provider's base URL. */
  target: string;
  /** The request only counts tokens, which costs nothing. */
  isFree: boolean;
  /** Set only for Gemini, which names the model in the path and not in the body. */
  model: string | undefined;
}

export function routeOf(address: string): ApiRoute | undefined {
  const [, path = "", query] = /^\/v1(?:beta)?(\/[^?]*)(?:\?(.*))?$/.exec(address) ?? [];
  const route = ROUTES.find((known) => known.path.test(path));
  if (!route) return undefined;
  const passed = new URLSearchParams(
    [...new URLSearchParams(query)].filter(([name]) => PASSED_PARAMETERS.includes(name)),
  );
  const target = passed.size > 0 ? `${path}?${passed}` : path;
  return { format: route.format, target, isFree: route.isFree ?? false, model: route.path.exec(path)?.[1] };
}

/**
 * A project's settings may name another model, as for a subagent, or a dearer tier. Only the call's own has a price,
 * so that one answers.
 */
export function forOwnModel(route: ApiRoute, body: Body, { name }: Endpoint): { route: ApiRoute; body: Body } {
  const { service_tier: _tier, speed: _speed, ...rest } = body;
  const target = route.target.replace(/^\/models\/[^:]+/, () => `/models/${name.replace(/^models\//, "")}`);
  return {
    route: route.model === undefined ? route : { ...route, target, model: name },
    body: body.model === undefined ? rest : { ...rest, model: name },
  };
}

export function wantedOutput(format: ApiFormat, body: Body): number | undefined {
  const wanted = {
    anthropic: body.max_tokens,
    chat: body.max_completion_tokens ?? body.max_tokens,
    responses: body.max_output_tokens,
    gemini: body.generationConfig?.maxOutputTokens,
  };
  return wanted[format] ?? undefined;
}

/** The body with its answer limited to `tokens`, and asking for usage where that is not sent unasked. */
export function meteredBody(format: ApiFormat, body: Body, tokens: number | undefined, endpoint: Endpoint): Body {
  const asksForUsage = format === "chat" && body.stream;
  return {
    ...body,
    ...(asksForUsage && { stream_options: { ...body.stream_options, include_usage: true } }),
    ...(tokens !== undefined && limitFields(format, body, tokens, endpoint)),
  };
}

function limitFields(format: ApiFormat, body: Body, tokens: number, { provider }: Endpoint): Body {
  if (format === "responses") return { max_output_tokens: tokens };
  if (format === "gemini") return { generationConfig: { ...body.generationConfig, maxOutputTokens: tokens } };
  if (format === "chat") {
    // OpenAI's reasoning models refuse the old name, and many clones know no other.
    const usesNewName = body.max_completion_tokens || (!body.max_tokens && provider === "openai");
    return usesNewName ? { max_completion_tokens: tokens, max_tokens: undefined } : { max_tokens: tokens };
  }
  if (tokens === body.max_tokens || (body.thinking?.budget_tokens ?? 0) < tokens) return { max_tokens: tokens };
  const thinking = tokens > MIN_THINKING_TOKENS ? { ...body.thinking, budget_tokens: tokens - 1 } : undefined;
  return { max_tokens: tokens, thinking };
}
