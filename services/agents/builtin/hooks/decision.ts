// What a hook's exit code and output mean.
import { z } from "zod";
import { jsonIn } from "../../../base/failures.ts";
import { Mapping } from "../../../base/parsing/mapping.ts";
import type { HookEntry } from "../../../harness/loaded/hook-entries.ts";
import type { ShellResult } from "../shell.ts";

const BLOCKING_EXIT_CODE = 2;
/** After these, a hook's plain output is for the model. */
const EVENTS_THAT_TELL = ["SessionStart", "UserPromptSubmit"];

const Printed = z.object({
  decision: z.string().optional(),
  reason: z.string().optional(),
  additionalContext: z.string().optional(),
  hookSpecificOutput: z
    .object({ additionalContext: z.string(), permissionDecision: z.string(), permissionDecisionReason: z.string() })
    .partial()
    .optional(),
});
const OnlyNative = z.object({
  continue: z.boolean().optional(),
  stopReason: z.string().optional(),
  hookSpecificOutput: z.object({ updatedInput: Mapping.optional() }).optional(),
});

export interface HookDecision {
  blocked: boolean;
  /** For the model. May be empty. */
  text: string;
  /** What the tool is to get instead, under Claude Code's keys. */
  input?: Record<string, unknown>;
  /** Set when the hook ends the whole call. May be empty. */
  stopReason?: string;
}

export const SILENT: HookDecision = { blocked: false, text: "" };

function printedDecision(json: unknown, refusals: string[]): HookDecision {
  const { decision, reason, additionalContext, hookSpecificOutput: specific } = Printed.parse(json);
  const blocked = decision === "block" || refusals.includes(specific?.permissionDecision ?? "");
  const why = blocked ? (specific?.permissionDecisionReason ?? reason) : undefined;
  return { blocked, text: paragraphs([why, specific?.additionalContext ?? additionalContext]) };
}

export function brokenHook({ command }: HookEntry, { ended, stderr }: ShellResult): Error {
  return new Error(`${command} ${ended}. ${stderr}`.trim());
}

/** Both throw when the hook itself is broken. */
export function portableDecision(hook: HookEntry, result: ShellResult): HookDecision {
  if (result.code === BLOCKING_EXIT_CODE) return { blocked: true, text: result.stderr.trim() };
  if (result.code !== 0) throw brokenHook(hook, result);
  return result.stdout.trimStart().startsWith("{") ? printedDecision(JSON.parse(result.stdout), ["deny"]) : SILENT;
}

/** As Claude Code has it, JSON counts whatever the exit code. Nobody can be asked, so `ask` refuses. */
export function nativeDecision(hook: HookEntry, result: ShellResult): HookDecision {
  const { code, stdout, stderr } = result;
  const json = code !== undefined && stdout.trimStart().startsWith("{") ? jsonIn(stdout) : undefined;
  if (code === BLOCKING_EXIT_CODE)
    return { blocked: true, text: stderr.trim() || Printed.safeParse(json).data?.reason || "" };
  if (json === undefined && code !== 0) throw brokenHook(hook, result);
  if (json === undefined)
    return EVENTS_THAT_TELL.includes(hook.event) ? { blocked: false, text: stdout.trim() } : SILENT;
  const { continue: goesOn, stopReason = "", hookSpecificOutput } = OnlyNative.parse(json);
  return {
    ...printedDecision(json, ["deny", "ask"]),
    input: hookSpecificOutput?.updatedInput,
    stopReason: goesOn === false ? stopReason : undefined,
  };
}

export function paragraphs(texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}
