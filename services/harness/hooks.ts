import { z } from "zod";
import { tryParse } from "../base/failures.ts";
import { messageOf } from "../base/user-error.ts";
import { MAX_HOOK_SECONDS, MAX_MATCHER_CHARS } from "./limits.ts";
import { briefly } from "./problems.ts";

export const HOOK_EVENTS = ["PreToolUse", "PostToolUse"] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export interface Hook {
  /** A valid regular expression over tool names. */
  matcher: string;
  command: string;
  timeoutSeconds?: number;
}
export type Hooks = Record<HookEvent, Hook[]>;

const NEEDS_COMMAND = "must be a shell command, as one string";
const NEEDS_SECONDS = `must be a number of seconds, above 0 and at most ${MAX_HOOK_SECONDS}`;

const Matcher = z
  .string("must be a regular expression over tool names, as one string")
  .max(MAX_MATCHER_CHARS, `must be at most ${MAX_MATCHER_CHARS} characters`)
  .default("")
  // No tool's name has a space, so a stray one would silently keep the hook from ever running.
  .transform((matcher) => matcher.trim().replace(/\s*\|\s*/g, "|"))
  // Agent programs read these two as "every tool".
  .transform((matcher) => (matcher === "" || matcher === "*" ? ".*" : matcher))
  .refine(isRegularExpression, "is not a valid regular expression; write one such as Bash or Read|Write");

const Command = objectOf({
  type: z.literal("command", 'must be "command"'),
  command: z.string(NEEDS_COMMAND).refine((command) => command.trim() !== "" && !command.includes("\0"), NEEDS_COMMAND),
  timeout: z.number(NEEDS_SECONDS).positive(NEEDS_SECONDS).max(MAX_HOOK_SECONDS, NEEDS_SECONDS).optional(),
});

const EventHooks = z
  .array(objectOf({ matcher: Matcher, hooks: z.array(Command, "must be a list of commands") }), "must be a list")
  .default([])
  .transform((groups) =>
    groups.flatMap(({ matcher, hooks }) =>
      hooks.map(({ command, timeout }): Hook => ({ matcher, command, ...(timeout && { timeoutSeconds: timeout }) })),
    ),
  );

const Events = objectOf({ PreToolUse: EventHooks, PostToolUse: EventHooks });
const WrappedEvents = objectOf({ hooks: Events }).transform(({ hooks }) => hooks);

/** Reads `hooks.json`, whose events stand under `hooks` or at the top. Each problem names its entry. */
export function parseHooks(text: string): Hooks | { problems: string[] } {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return { problems: [`is not valid JSON (${briefly(messageOf(error))}); correct it or remove the file`] };
  }
  const parsed = (json instanceof Object && "hooks" in json ? WrappedEvents : Events).safeParse(json);
  if (parsed.success) return parsed.data;
  return { problems: parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)} ${message}`.trim()) };
}

/** No hooks, where the text is missing or has a problem. */
export function hooksIn(text = "{}"): Hooks {
  const hooks = parseHooks(text);
  return "problems" in hooks ? { PreToolUse: [], PostToolUse: [] } : hooks;
}

function objectOf<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `has the unknown key ${briefly(issue.keys.join(", "))}; use only ${known}`
        : `must be an object with ${known}`,
  });
}

function isRegularExpression(source: string): boolean {
  return tryParse(() => new RegExp(source)).data !== undefined;
}
