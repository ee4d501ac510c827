import { jsonSchema, type ToolSet } from "ai";
import { z } from "zod";
import { digestOf } from "../../../events/digest.ts";
import type { Tokens } from "../../base/rates.ts";
import type { CacheMarks, ProviderOptions, Reply } from "./connection.ts";
import { History } from "./history.ts";
import type { Image, Opening } from "./images.ts";
import { bytesOf, imageParts, type Message, sizeOf, textPart } from "./messages.ts";
import type { Tool } from "./tools.ts";

/** What a provider adds around a request, such as its own instructions for tool use. */
const FRAMING_TOKENS = 600;
/** Fewer than prose has, since tool results are often code and numbers. */
const BYTES_PER_TOKEN = 3;
const CACHE_KEY_CHARS = 32;

/** What one agent, or one subagent, has been told and has said, and how many tokens that is. */
export class Conversation {
  readonly history: History;
  /** The tools, as the model is told of them. */
  readonly offered: object[];
  /** The same for conversations that begin alike. */
  readonly cacheKey: string;
  /** The last part of the first message that other calls share, or else its last part. */
  readonly #openingEnd: number;
  readonly #fixedTokens: number;
  /** The provider's last count, and the size of the messages that it counted. */
  #counted: { tokens: number; size: number };
  /** Never less than the tokens of the next request. */
  mostInputTokens: number;

  constructor(
    private readonly instructions: string,
    private readonly tools: Tool[],
    { prompt, images, sharedChars = 0 }: Opening,
    bindsThinking: boolean,
  ) {
    this.offered = tools.map(({ name, description, input }) => ({
      name,
      description,
      input: input instanceof z.ZodType ? z.toJSONSchema(input) : input,
    }));
    const fixedBytes = bytesOf([instructions, this.offered.map(Object.values)]);
    this.mostInputTokens = FRAMING_TOKENS + fixedBytes;
    this.#fixedTokens = fixedBytes / BYTES_PER_TOKEN;
    this.#counted = { tokens: this.#fixedTokens, size: 0 };
    const [start, rest] = [prompt.slice(0, sharedChars), prompt.slice(sharedChars)];
    // Providers refuse a part that is blank.
    const isSplit = Boolean(start.trim() && rest.trim());
    // Some providers take a mark only on a text, so the images go before it.
    const content = isSplit
      ? [...imageParts(images), textPart(start), textPart(rest)]
      : [textPart(prompt), ...imageParts(images)];
    this.#openingEnd = content.length - (isSplit ? 2 : 1);
    this.cacheKey = digestOf([instructions, isSplit ? start : prompt]).slice(-CACHE_KEY_CHARS);
    this.history = new History(bindsThinking);
    this.add({ role: "user", content });
  }

  /** The best guess at the tokens of the next request. */
  get likelyTokens(): number {
    return this.#counted.tokens + (sizeOf(this.history.messages) - this.#counted.size) / BYTES_PER_TOKEN;
  }

  /**
   * Sets at most four marks, which is Claude's limit: on the instructions, on the opening, at the end, and at the end of
   * the last request, since Claude looks only 20 parts back from a mark.
   */
  request(marks: CacheMarks | undefined) {
    const { messages: all, lastAnswer } = this.history;
    const messages = all.map((message, index) => {
      if (marks && index === 0) return marked(message, this.#openingEnd, marks.mark);
      const isEnd = index === lastAnswer - 1 || index === all.length - 1;
      return marks?.atEnd && isEnd ? marked(message, -1, marks.mark) : message;
    });
    const tools: ToolSet = Object.fromEntries(
      this.tools.map(({ name, description, input }) => [
        name,
        { description, inputSchema: input instanceof z.ZodType ? input : jsonSchema(input) },
      ]),
    );
    const providerOptions = marks?.atEnd ? marks.mark : undefined;
    return { system: { role: "system" as const, content: this.instructions, providerOptions }, messages, tools };
  }

  add(message: Message): void {
    this.history.add(message);
    this.mostInputTokens += sizeOf([message]);
  }

  /** `tokens` are those of the request and this answer to it. */
  addAnswer({ response, providerMetadata }: Reply, tokens: Tokens | undefined): void {
    const openaiCompatible = providerMetadata?.openaiCompatible;
    for (const message of response.messages.filter((message) => message.role === "assistant")) {
      this.add(openaiCompatible ? { ...message, providerOptions: { openaiCompatible } } : message);
    }
    if (!tokens) return;
    this.mostInputTokens = tokens.input + tokens.output;
    this.#counted = { tokens: this.mostInputTokens, size: sizeOf(this.history.messages) };
  }

  /** Sends them in a user message, the only kind in which every provider accepts images. */
  show(text: string, images: Image[] = []): void {
    this.add({ role: "user", content: [textPart(text), ...imageParts(images)] });
  }

  /** Drops older parts until about `tokens` are left. False when there is nothing to drop. */
  shrinkTo(tokens: number): boolean {
    const hasShrunk = this.history.shrinkTo((sizeOf(this.history.messages) * tokens) / this.likelyTokens);
    if (hasShrunk) this.#counted = { tokens: this.#fixedTokens, size: 0 };
    return hasShrunk;
  }
}

function marked(message: Message, index: number, providerOptions: ProviderOptions): Message {
  if (message.role === "assistant") return message;
  const end = message.content.at(index);
  const content = message.content.map((part) => (part === end ? { ...part, providerOptions } : part));
  return { ...message, content } as Message;
}
