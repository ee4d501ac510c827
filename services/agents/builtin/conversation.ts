import type { ImagePart, ModelMessage, TextPart, ToolResultPart } from "ai";
import { z } from "zod";
import type { Image } from "./images.ts";
import { TOOL_INPUTS } from "./tool-inputs.ts";
import type { Tool } from "./tools.ts";

/** What a provider adds around a request, such as its own instructions for tool use. */
const FRAMING_TOKENS = 600;
/** Providers scale an image down and count its pixels, so its bytes say nothing of its cost. */
const IMAGE_TOKENS = 8_000;
/** With more images than this in a request, Anthropic accepts only small ones. */
const MAX_IMAGES = 20;
const DROPPED_RESULT = "[Dropped to make room. Call the tool again if you still need this.]";
/** Anthropic caches everything up to a marked message; the other providers cache unasked. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** What one agent, or one subagent, has been told and has said. */
export class Conversation {
  readonly #messages: ModelMessage[] = [];
  /** Where each image that is still sent stands, oldest first. */
  readonly #images: { parts: (TextPart | ImagePart)[]; index: number }[] = [];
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

  /** Sends them in a user message, the only kind in which every provider accepts images. */
  show(text: string, images: Image[]): void {
    if (images.length === 0) {
      this.add({ role: "user", content: text });
      return;
    }
    const parts: (TextPart | ImagePart)[] = [{ type: "text", text }];
    this.add({ role: "user", content: parts });
    for (const { name, mediaType, base64 } of images) {
      const caption = `Image ${JSON.stringify(name)}:`;
      parts.push({ type: "text", text: caption }, { type: "image", image: base64, mediaType });
      this.#images.push({ parts, index: parts.length - 1 });
      this.mostInputTokens += IMAGE_TOKENS + bytesOf(caption);
    }
    this.dropImages(`[Dropped: only the last ${MAX_IMAGES} images are kept.]`, this.#images.length - MAX_IMAGES);
  }

  /** Puts a text in the place of the oldest images. False when there is none to drop. */
  dropImages(text: string, count = this.#images.length): boolean {
    const dropped = this.#images.splice(0, count);
    for (const { parts, index } of dropped) parts[index] = { type: "text", text };
    return dropped.length > 0;
  }

  /** Drops the older half of the long tool results, or else of the images. False when there is none to drop. */
  makeRoom(): boolean {
    const results = this.#messages
      .flatMap((message) => (message.role === "tool" ? message.content : []))
      .filter((part): part is ToolResultPart => part.type === "tool-result")
      .filter(({ output }) => bytesOf(output) > 2 * DROPPED_RESULT.length);
    for (const result of results.slice(0, Math.ceil(results.length / 2))) {
      result.output = { type: "text", value: DROPPED_RESULT };
    }
    return results.length > 0 || this.dropImages("[Dropped to make room.]", Math.ceil(this.#images.length / 2));
  }
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
