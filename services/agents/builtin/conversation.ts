import type { ModelMessage, ToolResultPart } from "ai";
import { z } from "zod";
import { TOOL_INPUTS } from "./tool-inputs.ts";
import type { Tool } from "./tools.ts";

/** What a provider adds around a request, such as its own instructions for tool use. */
const FRAMING_TOKENS = 600;
const DROPPED_RESULT = "[Dropped to make room. Call the tool again if you still need this.]";
/** Anthropic caches everything up to a marked message; the other providers cache unasked. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** What one agent, or one subagent, has been told and has said. */
export class Conversation {
  readonly #messages: ModelMessage[] = [];
  /** Never less than the tokens of the next request: text that no provider has counted yet counts one per byte. */
  mostInputTokens = FRAMING_TOKENS;

  constructor(
    private readonly instructions: string,
    readonly tools: Tool[],
  ) {
    const offered = tools.map(({ name, description }) => [name, description, z.toJSONSchema(TOOL_INPUTS[name])]);
    this.mostInputTokens += bytesOf([instructions, offered]);
  }

  get request() {
    const last = this.#messages.length - 1;
    return {
      system: { role: "system" as const, content: this.instructions, providerOptions: CACHE_MARK },
      messages: this.#messages.map((message, i) =>
        i === last ? { ...message, providerOptions: CACHE_MARK } : message,
      ),
      tools: Object.fromEntries(
        this.tools.map(({ name, description }) => [name, { description, inputSchema: TOOL_INPUTS[name] as z.ZodType }]),
      ),
    };
  }

  add(...messages: ModelMessage[]): void {
    this.#messages.push(...messages);
    this.mostInputTokens += bytesOf(messages);
  }

  /** Drops the older half of the long tool results. False when there is none to drop. */
  makeRoom(): boolean {
    const results = this.#messages
      .flatMap((message) => (message.role === "tool" ? message.content : []))
      .filter((part): part is ToolResultPart => part.type === "tool-result")
      .filter(({ output }) => bytesOf(output) > 2 * DROPPED_RESULT.length);
    for (const result of results.slice(0, Math.ceil(results.length / 2))) {
      result.output = { type: "text", value: DROPPED_RESULT };
    }
    return results.length > 0;
  }
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
