import type { LanguageModel, StepResult, SystemModelMessage, ToolSet } from "ai";
import type { AgentCall } from "../agent.ts";
import type { Endpoint } from "./endpoint.ts";

export type ProviderOptions = NonNullable<SystemModelMessage["providerOptions"]>;
export type Reply = StepResult<ToolSet>;

/** Claude up to 4.5 and Gemini 2 take a number of tokens where later models take a level. */
export const THINKING_TOKENS = { low: 1_024, medium: 8_192, high: 24_576 };

export function geminiThinking(name: string, effort: keyof typeof THINKING_TOKENS) {
  return name.includes("gemini-2") ? { thinkingBudget: THINKING_TOKENS[effort] } : { thinkingLevel: effort };
}

/** How a provider is told where a cached start of a request ends. */
export interface CacheMarks {
  mark: ProviderOptions;
  /** False where the provider marks the end of each request by itself. */
  atEnd: boolean;
}

export interface RequestOptions {
  maxOutputTokens: number | undefined;
  providerOptions: ProviderOptions;
  headers?: Record<string, string | undefined>;
}

/** A model, and what its provider wants with each request. */
export interface Connection {
  model: LanguageModel;
  /** `limit` is for all of the answer, thinking included. Requests that begin alike have one `cacheKey`. */
  optionsFor(limit: number | undefined, cacheKey: string | undefined): RequestOptions;
  /** The model's own limit on an answer, where every request must state one. */
  requiredLimit?: number;
  marks?: CacheMarks;
  /** The model's thinking is valid only as long as nothing before it changes. */
  bindsThinking?: boolean;
}

export interface Access extends Pick<AgentCall, "settings" | "environment"> {
  endpoint: Endpoint;
  fetch: typeof fetch;
}

/** An empty key, unlike an absent one, keeps an SDK from looking for one in this process's environment. */
export function sdkSettings({ endpoint, fetch }: Access) {
  return { baseURL: endpoint.baseUrl, apiKey: endpoint.key?.value ?? "", fetch };
}
