import type { ToolResultPart } from "ai";
import { messageOf } from "../../base/user-error.ts";
import type { AgentCall } from "../agent.ts";
import { type Allowance, Halt } from "../allowance.ts";
import { failed } from "../ending.ts";
import { Conversation } from "./conversation.ts";
import type { Image, Opening } from "./images.ts";
import type { Model, ToolCall } from "./model.ts";
import type { ToolName } from "./tool-inputs.ts";
import { isFromMcp, type ToolUse } from "./tool-names.ts";
import { findNamed, type ShowImage, type Tool, type ToolResult } from "./tools.ts";

/** How many answers in a row may be cut off at the output limit. */
const MAX_CUT_ANSWERS = 2;
/**
 * An empty last answer is accepted only after one of these, since models often say nothing once their work is saved.
 */
const ACTING_TOOLS: string[] = ["write", "edit", "remove", "bash", "delegate"] satisfies ToolName[];
const ASK_FOR_SHORTER =
  "Your answer was cut off at the output limit. Give it again, shorter, or work in smaller steps.";

/** What a call's agent and its subagents share. */
export interface LoopContext {
  /** Its signal also fires at the deadline. */
  call: AgentCall;
  model: Model;
  allowance: Allowance;
}

/** How a harness's hooks take part in one conversation. */
export interface Supervisor {
  /** The first message, with what the hooks add to it. */
  introduce(prompt: string): Promise<string>;
  /** Wraps each use of a tool. */
  intercept(use: ToolUse & { id: string }, run: (input: unknown) => Promise<ToolResult>): Promise<ToolResult>;
  /** Why this answer may not be the last, if so. */
  objectTo(answer: string): Promise<string | undefined>;
  haltIfStopped(): void;
}

export interface Actor {
  /** Only a subagent has one. */
  name?: string;
  instructions: string;
  tools: Tool[];
  supervisor?: Supervisor;
  /** Ends what was started for it. */
  close?(): Promise<void>;
}

/** Lets the model use tools until it answers without one, and returns that answer. Any other end is a `Halt`. */
export async function converse(context: LoopContext, actor: Actor, opening: Opening): Promise<string> {
  const { call, model, allowance } = context;
  const { supervisor } = actor;
  const prompt = (await supervisor?.introduce(opening.prompt)) ?? opening.prompt;
  const conversation = new Conversation(actor.instructions, actor.tools, { ...opening, prompt }, model.bindsThinking);
  const { name: subagent, instructions: system } = actor;
  call.noteOpening?.({ seenBy: "agent", subagent, system, tools: conversation.offered, message: prompt });
  let hasActed = false;
  let isWarned = false;
  let cutAnswers = 0;
  for (;;) {
    supervisor?.haltIfStopped();
    allowance.takeTurn();
    const { text, toolCalls, cutBy } = await model.ask(conversation);
    if (text.trim()) await call.record({ type: "text", text, by: actor.name });
    if (toolCalls.length > 0) {
      hasActed ||= toolCalls.some(({ toolName }) => ACTING_TOOLS.includes(toolName) || isFromMcp(toolName));
      const read: Image[] = [];
      conversation.add({
        role: "tool",
        content: await useTools(context, actor, toolCalls, (image) => read.push(image)),
      });
      if (read.length > 0) conversation.show("The images that you read:", read);
    } else if (!cutBy) {
      if (!text.trim() && !hasActed && !actor.name) throw fault(call, "gave an empty answer and changed nothing");
      const objection = await supervisor?.objectTo(text);
      // With no turn left to meet it, the answer stands.
      if (!objection || allowance.isOver) return text;
      conversation.show(objection);
    }
    if (cutBy === "maxUsd") throw new Halt(allowance.wallet.endingWhenEmpty);
    cutAnswers = cutBy ? cutAnswers + 1 : 0;
    if (cutAnswers > MAX_CUT_ANSWERS) throw fault(call, "keeps running past its output limit: raise maxOutputTokens");
    if (cutBy) conversation.show(ASK_FOR_SHORTER);
    if (!isWarned) isWarned = await warnOfShortage(context, conversation);
  }
}

function fault(call: AgentCall, what: string): Halt {
  return new Halt(failed("error", `${call.settings.model} ${what}`));
}

async function warnOfShortage({ call, allowance }: LoopContext, conversation: Conversation): Promise<boolean> {
  const { shortage } = allowance;
  if (!shortage || allowance.isOver) return false;
  conversation.show(`You are running out of ${shortage}. Save your work now and give your final answer.`);
  await call.record({ type: "note", text: "The agent was told that it was near a limit and should save its work." });
  return true;
}

/** In order, since a later call may rely on an earlier one. */
async function useTools(
  { call, allowance }: LoopContext,
  actor: Actor,
  toolCalls: ToolCall[],
  show: ShowImage,
): Promise<ToolResultPart[]> {
  const parts: ToolResultPart[] = [];
  for (const { toolCallId, toolName, input } of toolCalls) {
    allowance.haltIfOver();
    actor.supervisor?.haltIfStopped();
    let halt: Halt | undefined;
    const run = async (given: unknown): Promise<ToolResult> => {
      try {
        allowance.haltIfOver();
        return { output: await findNamed("tool", actor.tools, toolName).run(given, show), failed: false };
      } catch (error) {
        if (error instanceof Halt) halt = error;
        // The workspace's path is random, and would make equal attempts look different.
        return { output: messageOf(error).replaceAll(`${call.folders.workspace}/`, ""), failed: true };
      }
    };
    const use = { type: "tool", name: toolName, input: JSON.stringify(input ?? {}) } as const;
    call.showUnderWay?.([{ ...use, output: "", failed: false, by: actor.name }]);
    const result = await (actor.supervisor?.intercept({ id: toolCallId, name: toolName, input }, run) ?? run(input));
    // Half a surrogate pair, left by a cut, makes providers refuse the whole request.
    const output = Buffer.from(result.output).toString();
    call.showUnderWay?.([]);
    await call.record({ ...use, ...result, output, by: actor.name });
    if (halt) throw halt;
    const type = result.failed ? "error-text" : "text";
    parts.push({ type: "tool-result", toolCallId, toolName, output: { type, value: output } });
  }
  return parts;
}
