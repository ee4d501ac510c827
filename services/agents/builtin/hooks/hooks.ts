// Runs the hooks that an event calls for.

import { randomUUID } from "node:crypto";
import { messageOf } from "../../../base/user-error.ts";
import { geminiToolName } from "../../../harness/layouts/gemini.ts";
import type { HookEntry } from "../../../harness/loaded/hook-entries.ts";
import { ruleOf } from "../../../harness/loaded/tool-rules.ts";
import { HOOKS_PATH } from "../../../harness/surface.ts";
import type { AgentCall } from "../../agent.ts";
import { workdirOf } from "../../sandbox/sandbox.ts";
import { boundedMatch } from "../bounded-match.ts";
import { isAbout } from "../permissions.ts";
import { folderVariables, runShell, type Surroundings } from "../shell.ts";
import { isFromMcp, namesOf, nativeInput, nativeResponse, ownInput, type ToolUse } from "../tool-names.ts";
import type { ToolResult } from "../tools.ts";
import { type HookDecision, nativeDecision, paragraphs, portableDecision, SILENT } from "./decision.ts";
import type { BuiltinEvent } from "./events.ts";
import { geminiDecision, geminiInput } from "./gemini-hooks.ts";

const PORTABLE_TIMEOUT_SECONDS = 60;
/** Claude Code's own, but for the time that a sandbox takes to start. */
const NATIVE_TIMEOUT_SECONDS: Record<string, number> = { UserPromptSubmit: 30, SessionEnd: 5 };
const OTHER_TIMEOUT_SECONDS = 600;
const MAX_NOTE_CHARS = 1_000;
/** A matcher of these characters alone is a list of whole names. */
const NAME_LIST = /^[\w\s,|-]+$/;

export interface Occasion {
  /** What a matcher is compared with, where no tool is used. Without it every matcher fits. */
  subject?: string;
  use?: ToolUse;
  result?: ToolResult;
  /** The event's own fields of a hook's input. */
  fields?: object;
  /** Those of the subagent at work. */
  ownHooks?: HookEntry[];
}

/** After `PreToolUse`, `use` is what the hooks made of it. */
export type Verdict = Pick<HookDecision, "blocked" | "text"> & Pick<Occasion, "use">;

const isPortable = ({ source }: HookEntry) => source === HOOKS_PATH;

export class Hooks {
  readonly #entries: Set<HookEntry>;
  readonly #session = randomUUID();
  readonly #closing = new AbortController();
  readonly #inBackground: Promise<unknown>[] = [];
  #isStopped = false;

  constructor(
    private readonly call: AgentCall,
    entries: HookEntry[],
    private readonly surroundings: Surroundings & { transcript?: string },
  ) {
    this.#entries = new Set(entries);
  }

  /** A skill's hooks count from when it is loaded. */
  add(entries: HookEntry[]): void {
    for (const entry of entries) this.#entries.add(entry);
  }

  /** Whether a hook has ended the call. */
  get isStopped(): boolean {
    return this.#isStopped;
  }

  /** One after another. A hook that is itself broken is noted, and must not stop the solver. */
  async fire(event: BuiltinEvent, occasion: Occasion): Promise<Verdict> {
    const decisions: HookDecision[] = [];
    let { use } = occasion;
    for (const hook of [...this.#entries, ...(occasion.ownHooks ?? [])]) {
      // A portable hook, or Gemini CLI's, runs after a tool that failed too.
      const fired = (isPortable(hook) || hook.geminiEvent) && event === "PostToolUseFailure" ? "PostToolUse" : event;
      if (hook.event !== fired || hook.type !== "command") continue;
      const decision = await this.#run(hook, { ...occasion, use }).catch(async (error: unknown) => {
        await this.#note(`A ${fired} hook failed: ${messageOf(error)}`);
        return SILENT;
      });
      decisions.push(decision);
      if (use && decision.input) use = { name: use.name, input: ownInput(use.name, decision.input) };
      if (decision.stopReason !== undefined) {
        this.#isStopped = true;
        await this.#note(`A ${event} hook ended the call. ${decision.stopReason}`.trim());
      }
      if (decision.blocked && event === "PreToolUse") break;
    }
    const blocked = decisions.some(({ blocked }) => blocked) || (this.#isStopped && event === "PreToolUse");
    return { blocked, text: paragraphs(decisions.map(({ text }) => text)), use };
  }

  /** Ends those that still run in the background. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#inBackground);
  }

  async #run(hook: HookEntry, occasion: Occasion): Promise<HookDecision> {
    const { call } = this;
    if (call.signal.aborted || !this.#matches(hook, occasion)) return SILENT;
    if (hook.runsOnce) this.#entries.delete(hook);
    const usual = isPortable(hook) ? PORTABLE_TIMEOUT_SECONDS : NATIVE_TIMEOUT_SECONDS[hook.event];
    const { variables, exportsFile } = this.surroundings;
    const { workspace } = call.folders;
    const forGemini = hook.geminiEvent && {
      GEMINI_PROJECT_DIR: workspace,
      GEMINI_CWD: workspace,
      GEMINI_SESSION_ID: this.#session,
    };
    const running = runShell(
      { ...call, signal: AbortSignal.any([call.signal, this.#closing.signal]) },
      hook.command,
      hook.timeoutSeconds ?? usual ?? OTHER_TIMEOUT_SECONDS,
      {
        input: JSON.stringify(
          isPortable(hook) ? this.#portableInput(hook, occasion) : this.#nativeInput(hook, occasion),
        ),
        variables: { ...variables, ...folderVariables(call, hook.plugin), ...forGemini, CLAUDE_ENV_FILE: exportsFile },
      },
    );
    if (hook.geminiEvent) return geminiDecision(hook, await running, occasion.use, workspace);
    if (!hook.inBackground) return (isPortable(hook) ? portableDecision : nativeDecision)(hook, await running);
    this.#inBackground.push(running);
    return SILENT;
  }

  #matches(hook: HookEntry, { use, subject }: Occasion): boolean {
    const { matcher, condition } = hook;
    if (condition && !(use && isAbout(ruleOf(condition, false), use, workdirOf(this.call)))) return false;
    const name = use?.name ?? subject;
    if (name === undefined || matcher === "" || matcher === "*") return true;
    if (hook.geminiEvent) return boundedMatch(new RegExp(matcher), [use ? geminiToolName(name) : name])[0] !== -1;
    const names = use && !isPortable(hook) ? namesOf(name) : [name];
    const isList = !isPortable(hook) && NAME_LIST.test(matcher);
    const listed = matcher.split(/[,|]/).map((each) => each.trim());
    const pattern = isList ? `^(?:${listed.join("|")})$` : matcher;
    return boundedMatch(new RegExp(pattern, "i"), names).some((index) => index !== -1);
  }

  #portableInput({ event }: HookEntry, { use: { name, input } = { name: "", input: {} }, result }: Occasion): object {
    return {
      hook_event_name: event,
      cwd: workdirOf(this.call),
      tool_name: isFromMcp(name) ? name : name.charAt(0).toUpperCase() + name.slice(1),
      // Other agents call a file tool's path `file_path`, and one hook should serve them all.
      tool_input: input instanceof Object && "path" in input ? { ...input, file_path: input.path } : input,
      tool_response: result?.output,
    };
  }

  #nativeInput(hook: HookEntry, { use, result, fields }: Occasion): object {
    const workspace = workdirOf(this.call);
    const outcome = use && result && !result.failed && { tool_response: nativeResponse(use, result, workspace) };
    return {
      session_id: this.#session,
      transcript_path: this.surroundings.transcript,
      cwd: workspace,
      permission_mode: "bypassPermissions",
      hook_event_name: hook.event,
      ...(use && { tool_name: namesOf(use.name)[0], tool_input: nativeInput(use, workspace) }),
      ...(result?.failed ? { error: result.output } : outcome),
      ...fields,
      ...(hook.geminiEvent && geminiInput(hook, use, result, fields)),
    };
  }

  #note(text: string): Promise<void> {
    return this.call.record({ type: "note", text: text.slice(0, MAX_NOTE_CHARS) });
  }
}
