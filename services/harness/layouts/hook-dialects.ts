// How an agent's settings spell the hooks that `hooks.json` shows.
import { type ParseError, parse as parseJsonc } from "jsonc-parser";
import { z } from "zod";
import { jsonIn } from "../../base/failures.ts";
import type { HookEvent } from "../hooks.ts";
import { GEMINI_SETTINGS } from "./gemini.ts";

export const MS_PER_SECOND = 1000;

type Fields = Record<string, unknown>;

export interface HookDialect {
  events: Record<HookEvent, string>;
  /** Undefined where the agent itself would load no hook from the file. */
  parse(text: string): unknown;
  timeoutOf(seconds: number): number;
  /** One hook of a group, as a group in the form of `hooks.json`. Undefined if the settings turn it off. */
  asPortable(group: Fields, entry: unknown, settings: unknown): Fields | undefined;
}

/** Claude Code's and Codex's, which is also that of `hooks.json`. */
export const USUAL_DIALECT: HookDialect = {
  events: { PreToolUse: "PreToolUse", PostToolUse: "PostToolUse" },
  parse: jsonIn,
  timeoutOf: (seconds) => seconds,
  asPortable: (group, entry) => ({ ...group, hooks: [entry] }),
};

const Switches = z
  .object({ hooksConfig: z.object({ enabled: z.boolean().catch(true), disabled: z.array(z.string()).catch([]) }) })
  .transform(({ hooksConfig }) => hooksConfig)
  .catch({ enabled: true, disabled: [] });
const GeminiEntry = z.looseObject({
  name: z.string().optional(),
  command: z.string(),
  timeout: z.number().optional(),
});

/** Gemini CLI's settings turn off all hooks, or one by its name, which is its command if it has none. */
export function isGeminiHookOff(settings: unknown, entry: unknown): boolean {
  const [{ enabled, disabled }, { data: hook }] = [Switches.parse(settings), GeminiEntry.safeParse(entry)];
  return !enabled || (!!hook && disabled.includes(hook.name || hook.command));
}

const GEMINI_DIALECT: HookDialect = {
  events: { PreToolUse: "BeforeTool", PostToolUse: "AfterTool" },
  parse(text) {
    const errors: ParseError[] = [];
    const settings: unknown = parseJsonc(text, errors);
    return errors.length === 0 && Switches.parse(settings).enabled ? settings : undefined;
  },
  timeoutOf: (seconds) => Math.ceil(seconds * MS_PER_SECOND),
  asPortable({ sequential: _sequential, ...group }, entry, settings) {
    const { data } = GeminiEntry.safeParse(entry);
    if (!data || isGeminiHookOff(settings, entry)) return undefined;
    const { name: _name, description: _description, timeout, ...hook } = data;
    return { ...group, hooks: [{ ...hook, timeout: timeout && timeout / MS_PER_SECOND }] };
  },
};

/** `place` is that of the settings, in the project. */
export const dialectAt = (place: string) => (place === GEMINI_SETTINGS ? GEMINI_DIALECT : USUAL_DIALECT);
