import { z } from "zod";

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
}

/** A part of a role: it yields the tool calls of one turn, and is resumed with their results in the same order. */
export type Turns<Result> = Generator<ToolCall[], Result, string[]>;

/** What the model is told: its system prompt, and the first message. */
export interface Briefing {
  system: string;
  prompt: string;
}

const Content = z
  .union([z.string(), z.array(z.object({ text: z.string() }))])
  .nullish()
  .transform((content) => (Array.isArray(content) ? content.map(({ text }) => text).join("\n") : (content ?? "")));

export const ChatMessage = z.object({ role: z.string(), content: Content });
export type ChatMessage = z.infer<typeof ChatMessage>;

/**
 * A chat endpoint keeps nothing between requests, so the role starts over each time and is fed the results
 * that the conversation already holds. What it asks for next, or its reply, is the answer.
 */
export function nextTurn(role: (briefing: Briefing) => Turns<string>, messages: ChatMessage[]): ToolCall[] | string {
  const said = (speaker: string) => messages.filter(({ role }) => role === speaker).map(({ content }) => content);
  const results = said("tool");
  const turns = role({ system: said("system").join("\n"), prompt: said("user")[0] ?? "" });
  let turn = turns.next();
  while (!turn.done && turn.value.length <= results.length) turn = turns.next(results.splice(0, turn.value.length));
  return turn.value;
}
