// The hooks that an edit may change, inside an agent's settings. All else there is carried.

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { Mapping } from "../../base/parsing/mapping.ts";
import { HOOK_EVENTS, type Hook, type HookEvent, type Hooks, hooksIn } from "../hooks.ts";
import { plain, savedLike } from "../saved-text.ts";
import { GEMINI_SETTINGS } from "./gemini.ts";
import { dialectAt, type HookDialect, USUAL_DIALECT } from "./hook-dialects.ts";
import { withoutValue, withValue } from "./json-edits.ts";

const Groups = z.array(z.looseObject({ hooks: z.array(z.unknown()) })).default([]);
const Settings = z.object({ hooks: Mapping.default({}) });
const Events = z.object({ PreToolUse: Groups, PostToolUse: Groups });

function groupOf({ matcher, command, timeoutSeconds }: Hook, { timeoutOf }: HookDialect) {
  return { matcher, hooks: [{ type: "command", command, timeout: timeoutSeconds && timeoutOf(timeoutSeconds) }] };
}

/** Equal hooks always give the same text, and no hooks give no file. */
export function hooksText(hooks: Hooks): string | undefined {
  const events = HOOK_EVENTS.filter((event) => hooks[event].length > 0).map((event) => [
    event,
    hooks[event].map((hook) => groupOf(hook, USUAL_DIALECT)),
  ]);
  return events.length > 0 ? `${JSON.stringify({ hooks: Object.fromEntries(events) }, null, 2)}\n` : undefined;
}

export function mapHooks(each: (event: HookEvent) => Hook[]): Hooks {
  return { PreToolUse: each("PreToolUse"), PostToolUse: each("PostToolUse") };
}

function settingsIn(text: string, { parse, events }: HookDialect) {
  const whole = parse(plain(text).trim() || "{}");
  const own = Settings.safeParse(whole).data?.hooks;
  const hooks =
    own && Events.safeParse({ PreToolUse: own[events.PreToolUse], PostToolUse: own[events.PostToolUse] }).data;
  return hooks && { whole, hooks };
}

/** False where the agent itself would load no hook from the file, which lies at `place` in the project. */
export function takesHooks(text: string, place: string): boolean {
  return settingsIn(text, dialectAt(place)) !== undefined;
}

/** The event's plain commands, each with its group's place and its own. */
function entriesOf(text: string, event: HookEvent, dialect: HookDialect) {
  const settings = settingsIn(text, dialect);
  return (settings?.hooks[event] ?? []).flatMap((given, inEvent) =>
    given.hooks.flatMap((entry, inGroup) => {
      const [group, portable] = [
        ["hooks", dialect.events[event], inEvent],
        dialect.asPortable(given, entry, settings?.whole),
      ];
      const hooks = portable ? hooksIn(JSON.stringify({ [event]: [portable] }))[event] : [];
      return hooks.map((hook) => ({ hook, group, path: [...group, "hooks", inGroup] }));
    }),
  );
}

export function readHookSettings(text: string, place: string): Hooks {
  return mapHooks((event) => entriesOf(text, event, dialectAt(place)).map(({ hook }) => hook));
}

/** Only the hooks that differ are written: a changed one in its place, and a new one last. */
export function writeHookSettings(saved: string, hooks: Hooks, place: string): string {
  const orOff = place === GEMINI_SETTINGS ? ", or it turns hooks off" : "";
  if (!takesHooks(saved, place)) throw new Error(`it is not JSON whose hooks are lists of matchers, by event${orOff}`);
  if (isDeepStrictEqual(readHookSettings(saved, place), hooks)) return saved;
  const start = plain(saved).trim() ? plain(saved) : "{}\n";
  return savedLike(
    saved,
    HOOK_EVENTS.reduce((text, event) => withEventHooks(text, event, hooks[event], dialectAt(place)), start),
  );
}

function withEventHooks(before: string, event: HookEvent, hooks: Hook[], dialect: HookDialect): string {
  const wanted = [...hooks];
  const take = (fits: (hook: Hook) => boolean) => {
    const at = wanted.findIndex(fits);
    return at < 0 ? undefined : wanted.splice(at, 1)[0];
  };
  const stale = entriesOf(before, event, dialect)
    .filter(({ hook }) => !take((other) => isDeepStrictEqual(other, hook)))
    .map((entry) => ({ ...entry, next: take(({ matcher }) => matcher === entry.hook.matcher) }));
  const groupsIn = (text: string) => settingsIn(text, dialect)?.hooks[event] ?? [];
  let text = before;
  // From the end, so that a removal moves no entry that is still to come.
  for (const { hook, group, path, next } of stale.reverse()) {
    if (!next) {
      text = withoutValue(text, groupsIn(text)[Number(group.at(-1))]?.hooks.length === 1 ? group : path);
      continue;
    }
    if (next.command !== hook.command) text = withValue(text, [...path, "command"], next.command);
    const [timeout, seconds] = [[...path, "timeout"], next.timeoutSeconds];
    if (seconds !== hook.timeoutSeconds)
      text = seconds ? withValue(text, timeout, dialect.timeoutOf(seconds)) : withoutValue(text, timeout);
  }
  return wanted.reduce(
    (all, hook) => withValue(all, ["hooks", dialect.events[event], groupsIn(all).length], groupOf(hook, dialect)),
    text,
  );
}
