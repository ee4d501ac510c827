// Hooks of every event, as Claude Code and Codex declare them.
import { z } from "zod";
import type { Files } from "../../base/blobs/folder.ts";
import { Mapping } from "../../base/parsing/mapping.ts";
import { quoted } from "../../base/shell-quoting.ts";
import { Flag } from "../front-matter.ts";
import type { Hooks } from "../hooks.ts";
import { AGENT_LAYOUTS } from "../layouts/layouts.ts";
import { HOOKS_PATH } from "../surface.ts";
import { CLAUDE_SETTINGS, CODEX_SETTINGS, pluginSettings, type Setting, settingsOf } from "./settings-files.ts";

export interface HookEntry {
  event: string;
  /** Set for a hook that was written for Gemini CLI, to the name that the event has there. */
  geminiEvent?: string;
  /** The file that declares it. A hook of the portable `hooks.json` speaks a simpler protocol than the others. */
  source: string;
  /** The folder of the plugin that it belongs to. */
  plugin?: string;
  type: string;
  matcher: string;
  /** A shell script. */
  command: string;
  /** A permission rule that the tool's use must match. */
  condition?: string;
  timeoutSeconds?: number;
  inBackground?: boolean;
  runsOnce?: boolean;
}

const Handler = z.object({
  type: z.string().default("command"),
  command: z.string().default(""),
  args: z.array(z.string()).optional(),
  if: z.string().optional(),
  timeout: z.coerce.number().positive().optional().catch(undefined),
  async: Flag.catch(false),
  once: Flag.catch(false),
});
const Group = z.object({ matcher: z.string().catch(""), hooks: z.array(z.unknown()) });
const Events = z.record(z.string(), z.array(z.unknown()).catch([]));

/** A word that the shell passes on as it is, but for the variables that name the project's folders. */
function asWord(text: string): string {
  return quoted(text).replace(/\$\{CLAUDE_\w+\}/g, `'"$&"'`);
}

/** An entry that cannot be read does not take the others with it. */
export function hookEntries({ source, value: events, plugin }: Setting<unknown>): HookEntry[] {
  return Object.entries(Events.safeParse(events).data ?? {}).flatMap(([event, groups]) =>
    groups.flatMap((group) => {
      const { matcher, hooks } = Group.safeParse(group).data ?? { matcher: "", hooks: [undefined] };
      return hooks.map((entry): HookEntry => {
        const { data: hook } = Handler.safeParse(entry);
        if (!hook) return { event, source, matcher, type: "unreadable", command: "" };
        return {
          ...{ event, source, plugin, matcher, type: hook.type, condition: hook.if, timeoutSeconds: hook.timeout },
          command: hook.args ? [hook.command, ...hook.args].map(asWord).join(" ") : hook.command,
          inBackground: hook.async,
          runsOnce: hook.once && source.endsWith("/SKILL.md"),
        };
      });
    }),
  );
}

export function projectHooks(project: Files, plugins: string[]): HookEntry[] {
  if (settingsOf(project, CLAUDE_SETTINGS, "disableAllHooks", z.boolean()).at(-1)?.value) return [];
  return [
    ...settingsOf(project, [...CLAUDE_SETTINGS, AGENT_LAYOUTS.codex.hooks, CODEX_SETTINGS], "hooks", Mapping),
    ...plugins.flatMap((plugin) => pluginSettings(project, plugin, "hooks", "hooks/hooks.json")),
  ].flatMap(hookEntries);
}

export function portableHooks(hooks: Hooks): HookEntry[] {
  return Object.entries(hooks).flatMap(([event, each]) =>
    each.map((hook) => ({ ...hook, event, source: HOOKS_PATH, type: "command" })),
  );
}
