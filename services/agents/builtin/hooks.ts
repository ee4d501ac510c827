import { z } from "zod";
import type { Hook, HookEvent, Hooks } from "../../harness/components.ts";
import type { AgentCall } from "../agent.ts";
import { boundedMatch } from "./bounded-match.ts";
import { runShell } from "./shell.ts";
import type { ToolResult } from "./tools.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const BLOCKING_EXIT_CODE = 2;
const MAX_NOTE_CHARS = 1_000;

const Printed = z.object({
  decision: z.string().optional(),
  reason: z.string().optional(),
  additionalContext: z.string().optional(),
  hookSpecificOutput: z
    .object({ additionalContext: z.string(), permissionDecision: z.string(), permissionDecisionReason: z.string() })
    .partial()
    .optional(),
});

interface HookDecision {
  blocked: boolean;
  /** For the model. May be empty. */
  text: string;
}

/** Wraps each use of a tool. */
export type Interceptor = (name: string, input: unknown, use: () => Promise<ToolResult>) => Promise<ToolResult>;

export function withHooks(call: AgentCall, hooks: Hooks): Interceptor {
  async function fire(event: HookEvent, name: string, details: object): Promise<HookDecision> {
    const toolName = name.charAt(0).toUpperCase() + name.slice(1);
    const payload = { hook_event_name: event, cwd: call.folders.workspace, tool_name: toolName, ...details };
    const decisions: HookDecision[] = [];
    for (const hook of hooks[event]) {
      const hookDecision = await runHook(call, hook, name, JSON.stringify(payload)).catch(async (error: Error) => {
        await call.record({ type: "note", text: `A ${event} hook failed: ${error.message}`.slice(0, MAX_NOTE_CHARS) });
        return SILENT;
      });
      decisions.push(hookDecision);
      if (hookDecision.blocked && event === "PreToolUse") break;
    }
    return { blocked: decisions.some(({ blocked }) => blocked), text: paragraphs(decisions.map(({ text }) => text)) };
  }

  return async (name, input, use) => {
    const tool_input = portable(input);
    const before = await fire("PreToolUse", name, { tool_input });
    if (before.blocked) return { output: `A hook blocked this call. ${before.text}`.trim(), failed: true };
    const { output, failed } = await use();
    const after = await fire("PostToolUse", name, { tool_input, tool_response: output });
    const remarks = [before.text, after.text].map((text) => text && `[From a hook] ${text}`);
    return { output: paragraphs([output, ...remarks]), failed: failed || after.blocked };
  };
}

const SILENT: HookDecision = { blocked: false, text: "" };

/** Throws when the hook itself is broken, which must not stop the solver. */
async function runHook(call: AgentCall, hook: Hook, name: string, payload: string): Promise<HookDecision> {
  if (call.signal.aborted || !matches(hook.matcher, name)) return SILENT;
  const timeoutSeconds = hook.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const { code, ended, stdout, stderr } = await runShell(call, hook.command, timeoutSeconds, payload);
  if (code === BLOCKING_EXIT_CODE) return { blocked: true, text: stderr.trim() };
  if (code !== 0) throw new Error(`${hook.command} ${ended}. ${stderr}`.trim());
  if (!stdout.trimStart().startsWith("{")) return SILENT;
  const { decision, reason, additionalContext, hookSpecificOutput: specific } = Printed.parse(JSON.parse(stdout));
  const blocked = decision === "block" || specific?.permissionDecision === "deny";
  const why = blocked ? (specific?.permissionDecisionReason ?? reason) : undefined;
  return { blocked, text: paragraphs([why, specific?.additionalContext ?? additionalContext]) };
}

function matches(matcher: string, name: string): boolean {
  return matcher === "*" || boundedMatch(new RegExp(matcher, "i"), [name])[0] !== -1;
}

/** Other agents call a file tool's path `file_path`, and one hook should serve them all. */
function portable(input: unknown): unknown {
  return input instanceof Object && "path" in input ? { ...input, file_path: input.path } : input;
}

function paragraphs(texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}
