// Turns a session's updates, which come in pieces, into whole steps.
import { z } from "zod";
import type { Step } from "../../../events/trajectory.ts";

/** A field that is null or of a form that a later protocol added says nothing, and does not spoil its update. */
const given = <Value>(schema: z.ZodType<Value>) => schema.optional().catch(undefined);

const Block = z.object({ type: z.string(), text: given(z.string()) });
const Content = z.discriminatedUnion("type", [
  z.object({ type: z.literal("content"), content: Block }),
  z.object({ type: z.literal("diff"), path: z.string(), newText: z.string() }),
]);
const ToolCall = z.object({
  toolCallId: z.string(),
  name: given(z.string()),
  title: given(z.string()),
  kind: given(z.string()),
  status: given(z.string()),
  content: given(z.array(given(Content))),
  locations: given(z.array(z.object({ path: z.string() }))),
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
  /** Zed's extension for a command that the agent runs itself. pi reports its output in no other way. */
  _meta: given(z.object({ terminal_output: given(z.object({ data: z.string() })) })),
});
export type ToolCall = z.infer<typeof ToolCall>;

const Update = z.discriminatedUnion("sessionUpdate", [
  z.object({
    sessionUpdate: z.enum(["agent_message_chunk", "agent_thought_chunk"]),
    messageId: given(z.string()),
    content: Block,
  }),
  ToolCall.extend({ sessionUpdate: z.enum(["tool_call", "tool_call_update"]) }),
]);

type OpenTool = ToolCall & { printed?: string };

export class Transcript {
  /** The last message. */
  reply = "";
  /** Whether that came after the last use of a tool. */
  endsWithReply = false;
  #speech: { text: string; thought: boolean; messageId: string | undefined } | undefined;
  readonly #tools = new Map<string, OpenTool>();

  /** Paths in `top` are shown from there, since its name is random. */
  constructor(private readonly top: string) {}

  /** The steps that the update completes. Updates of other kinds are passed over. */
  read(json: unknown): Step[] {
    const update = Update.safeParse(json).data;
    if (!update) return [];
    if ("toolCallId" in update) {
      const isNew = !this.#tools.has(update.toolCallId);
      const tool = this.withNews(update);
      this.#tools.set(tool.toolCallId, tool);
      const isOver = tool.status === "completed" || tool.status === "failed";
      const said = isNew || isOver ? this.#endSpeech() : [];
      if (isNew || isOver) this.endsWithReply = false;
      if (isOver) this.#tools.delete(tool.toolCallId);
      return isOver ? [...said, this.#stepOf(tool)] : said;
    }
    const { messageId, content } = update;
    const thought = update.sessionUpdate === "agent_thought_chunk";
    const goesOn = this.#speech?.thought === thought && this.#speech.messageId === messageId;
    const said = goesOn ? [] : this.#endSpeech();
    this.#speech ??= { text: "", thought, messageId };
    this.#speech.text += textOf(content);
    return said;
  }

  /** All that is known of a tool call, with this news of it. */
  withNews(json: unknown): OpenTool {
    const { _meta, ...news } = ToolCall.parse(json);
    const before = this.#tools.get(news.toolCallId);
    const stated = Object.entries(news).filter(([, value]) => value !== undefined && value !== null);
    const printed = (before?.printed ?? "") + (_meta?.terminal_output?.data ?? "");
    return { toolCallId: news.toolCallId, ...before, ...Object.fromEntries(stated), printed };
  }

  underWay(): Step[] {
    return [...this.#tools.values()].map((tool) => ({ ...this.#stepOf(tool), output: "", failed: false }));
  }

  /** What was under way when the session ended. A tool that has no result counts as failed. */
  rest(): Step[] {
    return [...[...this.#tools.values()].map((tool) => this.#stepOf(tool)), ...this.#endSpeech()];
  }

  #endSpeech(): Step[] {
    const { text = "", thought } = this.#speech ?? {};
    this.#speech = undefined;
    if (!text.trim()) return [];
    if (thought) return [{ type: "text", text, thought }];
    [this.reply, this.endsWithReply] = [text, true];
    return [{ type: "text", text }];
  }

  #stepOf({ name, kind = "other", title, status, content = [], rawInput, rawOutput, printed }: OpenTool): Step {
    const shown = content.flatMap((part) => {
      if (part?.type !== "diff") return part ? textOf(part.content) : [];
      if (status !== "completed") return [];
      return `${part.path.replace(`${this.top}/`, "")} now has:\n${part.newText}`;
    });
    const input = asText(rawInput);
    // Few agents state a name. Beside an input, a title of one word is the tool's.
    const titled = input && /^[\w-]+$/.test(title ?? "") ? title : undefined;
    return {
      type: "tool",
      name: name ?? titled ?? kind,
      input: input && input !== "{}" ? input : (title ?? ""),
      output: [printed, ...shown].filter(Boolean).join("\n") || asText(rawOutput),
      failed: status !== "completed",
    };
  }
}

function textOf({ type, text }: z.infer<typeof Block>): string {
  return text ?? `[${type}]`;
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
