import { createParser } from "eventsource-parser";
import { z } from "zod";
import { jsonIn } from "../../base/failures.ts";
import { type RequestFault, refusalOf } from "../provider-fault.ts";
import { ReportedTokens, type Tokens } from "../spend.ts";
import type { ApiFormat } from "./request.ts";

const MAX_QUOTED_CHARS = 500;

const Count = z.number().nullish();
const Cached = z.object({ cached_tokens: Count }).nullish();
const Usage = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  input_tokens_details: Cached,
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: Cached,
  promptTokenCount: Count,
  toolUsePromptTokenCount: Count,
  cachedContentTokenCount: Count,
  candidatesTokenCount: Count,
  thoughtsTokenCount: Count,
});
type Usage = z.infer<typeof Usage>;

const Report = z.object({ usage: Usage.nullish().catch(undefined), error: z.unknown().optional() });
/** A whole answer or one event of a stream, in any of the formats. */
const Part = Report.extend({
  type: z.string().optional(),
  message: Report.optional().catch(undefined),
  response: Report.optional(),
  usageMetadata: Usage.optional().catch(undefined),
  choices: z.array(z.object({ finish_reason: z.string().nullish() })).nullish(),
  candidates: z.array(z.object({ finishReason: z.string().optional() })).optional(),
  promptFeedback: z.object({ blockReason: z.string().optional() }).optional(),
});
type Part = z.infer<typeof Part>;
const Complaint = z.object({ error: z.object({ message: z.string() }) });

const TOKENS: Record<ApiFormat, (usage: Usage) => Record<string, number | null | undefined>> = {
  anthropic(usage) {
    const cacheRead = usage.cache_read_input_tokens ?? 0;
    const cacheWrite = usage.cache_creation_input_tokens ?? 0;
    return {
      input: (usage.input_tokens ?? 0) + cacheRead + cacheWrite,
      output: usage.output_tokens,
      cacheRead,
      cacheWrite,
    };
  },
  chat: ({ prompt_tokens: input, completion_tokens: output, total_tokens: total, prompt_tokens_details: details }) => ({
    input,
    // Some clones count reasoning only in the total.
    output: input && total ? Math.max(output ?? 0, total - input) : output,
    cacheRead: details?.cached_tokens ?? 0,
  }),
  responses: (usage) => ({
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.input_tokens_details?.cached_tokens ?? 0,
  }),
  gemini: (usage) => ({
    input: (usage.promptTokenCount ?? 0) + (usage.toolUsePromptTokenCount ?? 0),
    output: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
    cacheRead: usage.cachedContentTokenCount ?? 0,
  }),
};

/** Recognises each format's last event. Token counts before it are partial. */
const CLOSES: Record<ApiFormat, (part: Part) => boolean> = {
  anthropic: ({ type }) => type === "message_delta",
  chat: ({ choices }) => Boolean(choices?.some((choice) => choice.finish_reason)),
  responses: ({ type = "" }) => /^response\.(?:completed|incomplete|failed)$/.test(type),
  gemini: (part) =>
    Boolean(part.candidates?.some(({ finishReason }) => finishReason) || part.promptFeedback?.blockReason),
};

/** Reads the usage, and any error, out of an answer as it passes. */
export class AnswerReader {
  /** The answer reached its last event. */
  isWhole = false;
  /** An answer can have status 200 and still say that it failed. */
  fault: RequestFault | undefined;
  #usage: Usage = {};
  /** Of an answer that is no stream of events. */
  #body = "";
  readonly #decoder = new TextDecoder();
  readonly #events = createParser({ onEvent: ({ data }) => this.#readEvent(data) });

  constructor(
    private readonly format: ApiFormat,
    private readonly isEventStream: boolean,
  ) {}

  get tokens(): Tokens | undefined {
    return this.isWhole ? ReportedTokens.safeParse(TOKENS[this.format](this.#usage)).data : undefined;
  }

  add(bytes: Uint8Array): void {
    const text = this.#decoder.decode(bytes, { stream: true });
    if (this.isEventStream) this.#events.feed(text);
    else this.#body += text;
  }

  end(): void {
    // A server may leave out the blank line after its last event, which is the one with the usage.
    if (this.isEventStream) this.#events.feed("\n\n");
    else {
      const json = jsonIn(this.#body);
      // Without alt=sse, Gemini streams one JSON list.
      for (const part of [json].flat()) this.#read(part);
      this.isWhole = json !== undefined;
    }
  }

  #readEvent(data: string): void {
    if (data.trim() === "[DONE]") this.isWhole = true;
    else this.#read(jsonIn(data));
  }

  #read(json: unknown): void {
    const part = Part.safeParse(json).data;
    if (!part) return;
    const usage = part.usage ?? part.message?.usage ?? part.response?.usage ?? part.usageMetadata ?? {};
    // Counts are running totals, and a later event may leave some out.
    Object.assign(this.#usage, Object.fromEntries(Object.entries(usage).filter(([, count]) => count)));
    this.#usage.output_tokens ??= usage.output_tokens;
    this.#usage.completion_tokens ??= usage.completion_tokens;
    this.isWhole ||= CLOSES[this.format](part);
    const error = part.error ?? part.response?.error ?? (part.type === "error" ? json : undefined);
    if (error) this.fault = faultInAnswer(JSON.stringify({ error }));
  }
}

function faultInAnswer(responseBody: string): RequestFault {
  const statusCode = responseBody.includes("rate_limit") ? 429 : 500;
  const message = `the answer ended in an error (${complaintIn(responseBody)})`;
  return { ...refusalOf({ statusCode, message, responseBody }), message, maybeBilled: true };
}

export function complaintIn(body: string): string {
  return Complaint.safeParse(jsonIn(body)).data?.error.message ?? body.slice(0, MAX_QUOTED_CHARS);
}
