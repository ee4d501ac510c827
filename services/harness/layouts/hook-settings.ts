import { isDeepStrictEqual } from "node:util";
import { type ObjectExpression, parseExpressionAt } from "acorn";
import { z } from "zod";
import { HOOK_EVENTS, type Hook, type HookEvent, type Hooks, parseHooks } from "../hooks.ts";
import type { Rewrite } from "./saved-text.ts";

const Group = z.looseObject({ hooks: z.array(z.unknown()) });
const Settings = z.looseObject({ hooks: z.record(z.string(), z.array(Group)).optional() });
type Group = z.infer<typeof Group>;
type Settings = z.infer<typeof Settings>;

export function hooksIn(text = "{}"): Hooks {
  const hooks = parseHooks(text);
  return "problems" in hooks ? { PreToolUse: [], PostToolUse: [] } : hooks;
}

function groupOf({ matcher, command, timeoutSeconds: timeout }: Hook): Group {
  return { matcher, hooks: [{ type: "command", command, timeout }] };
}

/** Equal hooks always give the same text, and no hooks give no file. */
export function hooksText(hooks: Hooks): string | undefined {
  const events = HOOK_EVENTS.filter((event) => hooks[event].length > 0).map((event) => [
    event,
    hooks[event].map(groupOf),
  ]);
  return events.length > 0 ? `${JSON.stringify({ hooks: Object.fromEntries(events) }, null, 2)}\n` : undefined;
}

/** Throws if it is not settings. The parsed copy is not used, since it would reorder keys. */
function settingsIn(text: string): Settings {
  const json = JSON.parse(text.trim() || "{}");
  if (!Settings.safeParse(json).success) throw new Error("its hooks must be lists of matchers, by event");
  return json;
}

function hookOf(event: HookEvent, group: Group, entry: unknown, inward: Rewrite): Hook | undefined {
  const [hook] = hooksIn(JSON.stringify({ [event]: [{ ...group, hooks: [entry] }] }))[event];
  return hook && { ...hook, command: inward(hook.command) };
}

export function readHookSettings(text: string, inward: Rewrite): { text?: string; unread: string[] } {
  const { hooks: events = {}, ...others } = settingsIn(text);
  const hooks = hooksIn();
  const otherEvents = Object.keys(events).filter((event) => !(event in hooks));
  const unread = [...Object.keys(others), ...otherEvents.map((event) => `hooks.${event}`)];
  for (const event of HOOK_EVENTS) {
    for (const [index, group] of (events[event] ?? []).entries()) {
      const found = group.hooks.flatMap((entry) => hookOf(event, group, entry, inward) ?? []);
      hooks[event].push(...found);
      if (found.length < group.hooks.length) unread.push(`hooks.${event}[${index}]`);
    }
  }
  return { text: hooksText(hooks), unread };
}

/** Hooks that stay, and those that were not read, keep their places. No byte outside `hooks` changes. */
export function writeHookSettings(before: string, hooks: Hooks, inward: Rewrite, outward: Rewrite): string {
  const events = settingsIn(before).hooks ?? {};
  for (const event of HOOK_EVENTS) {
    const wanted = [...hooks[event]];
    const kept = (events[event] ?? []).flatMap((group) => {
      const entries = group.hooks.filter((entry) => {
        const hook = hookOf(event, group, entry, inward);
        return !hook || (isDeepStrictEqual(hook, wanted[0]) && wanted.shift());
      });
      return entries.length === 0 && group.hooks.length > 0 ? [] : [{ ...group, hooks: entries }];
    });
    const groups = [...kept, ...wanted.map((hook) => groupOf({ ...hook, command: outward(hook.command) }))];
    if (groups.length > 0) events[event] = groups;
    else delete events[event];
  }
  return withHooksKey(before.trim() ? before : "{}\n", events);
}

function withHooksKey(text: string, events: object): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const value = JSON.stringify(events, null, indent).replaceAll("\n", `\n${indent}`);
  const { properties, start } = parseExpressionAt(text, 0, { ecmaVersion: 2022 }) as ObjectExpression;
  const own = properties.findLast((entry) => "key" in entry && "value" in entry.key && entry.key.value === "hooks");
  const entry = `"hooks": ${value}`;
  if (own) return text.slice(0, own.start) + entry + text.slice(own.end);
  const last = properties.at(-1);
  const at = last?.end ?? start + 1;
  return `${text.slice(0, at)}${last ? "," : ""}\n${indent}${entry}${last ? "" : "\n"}${text.slice(at)}`;
}
