// A hook that was written for Gemini CLI is told, and understood, in that agent's words.
import { z } from "zod";
import { jsonIn } from "../../../base/failures.ts";
import { Mapping } from "../../../base/parsing/mapping.ts";
import { geminiToolName } from "../../../harness/layouts/gemini.ts";
import type { HookEntry } from "../../../harness/loaded/hook-entries.ts";
import type { ShellResult } from "../shell.ts";
import { nativeInput, type ToolUse } from "../tool-names.ts";
import type { ToolResult } from "../tools.ts";
import { brokenHook, type HookDecision, paragraphs, SILENT } from "./decision.ts";

const WARNING_EXIT_CODE = 1;
const Ending = z.object({ last_assistant_message: z.string() });
const Printed = z.object({
  decision: z.string().optional(),
  reason: z.string().optional(),
  continue: z.boolean().optional(),
  stopReason: z.string().default(""),
  hookSpecificOutput: z.object({ additionalContext: z.string(), tool_input: Mapping }).partial().default({}),
});

/** What differs from the input that Claude Code would give. */
export function geminiInput({ geminiEvent }: HookEntry, use?: ToolUse, result?: ToolResult, fields?: object): object {
  const error = result?.failed ? { message: result.output } : undefined;
  return {
    hook_event_name: geminiEvent,
    timestamp: new Date().toISOString(),
    tool_name: use && geminiToolName(use.name),
    tool_response: result && { llmContent: result.output, returnDisplay: result.output, error },
    prompt_response: Ending.safeParse(fields).data?.last_assistant_message,
  };
}

/** JSON counts whatever the exit code. Plain text blocks with any code above 1. Throws when the hook itself is broken. */
export function geminiDecision(
  hook: HookEntry,
  result: ShellResult,
  use: ToolUse | undefined,
  workspace: string,
): HookDecision {
  const { code, stdout, stderr } = result;
  const text = stdout.trim() || stderr.trim();
  const { data: printed } = Printed.safeParse(code === undefined ? undefined : jsonIn(text));
  if (!printed) {
    if (code === undefined || code === WARNING_EXIT_CODE) throw brokenHook(hook, result);
    return code === 0 ? SILENT : { blocked: true, text };
  }
  const { additionalContext, tool_input: changes } = printed.hookSpecificOutput;
  // Nobody can be asked, so `ask` refuses.
  const blocked = ["deny", "block", "ask"].includes(printed.decision ?? "");
  return {
    blocked,
    text: paragraphs([blocked ? printed.reason : undefined, additionalContext]),
    input: use && changes && { ...nativeInput(use, workspace), ...changes },
    stopReason: printed.continue === false ? printed.stopReason : undefined,
  };
}
