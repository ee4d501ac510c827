// Which tools may be used, and for what: a project's permissions and a subagent's own limits.
import { z } from "zod";
import type { Files } from "../../base/blobs/folder.ts";
import { Flag } from "../front-matter.ts";
import { OPENCODE_SETTINGS } from "../layouts/settings-files.ts";
import { CLAUDE_SETTINGS, settingsOf } from "./settings-files.ts";

/** In a list of these, the last that matches decides. */
export interface ToolRule {
  /** As an agent CLI names it. `*` stands for any text. */
  tool: string;
  /** A command, a path or a name. Without it the rule is about every use. */
  about?: string;
  denies: boolean;
}

/** `Bash`, or `Bash(git push *)`. */
const RULE = /([^\s,()]+)(?:\(((?:[^()]|\([^()]*\))*)\))?/g;

/** Reads one rule in Claude Code's form. */
export function ruleOf(text: string, denies: boolean): ToolRule {
  const [, tool = text, about] = /^([^(]+)\((.*)\)$/s.exec(text.trim()) ?? [];
  return { tool: tool.trim(), about: about === "*" ? undefined : about, denies };
}

const Names = z.union([z.array(z.string()), z.string().transform((text) => text.match(RULE) ?? [])]);
const Denied = Names.transform((rules) => rules.map((rule) => ruleOf(rule, true)));
/** In such a list Claude Code grants a tool whole, whatever stands in brackets after it. */
const Only = Names.transform((rules): ToolRule[] => [
  ...(rules.length > 0 ? [{ tool: "*", denies: true }] : []),
  ...rules.map((rule) => ({ tool: ruleOf(rule, false).tool, denies: false })),
]);
const Switches = z
  .record(z.string(), Flag)
  .transform((tools) => Object.entries(tools).map(([tool, isOn]): ToolRule => ({ tool, denies: !isOn })));

/** OpenCode writes a bare action where it would mean `{"*": action}`. Only `deny` denies, since it asks before much that is harmless. */
const byPattern = <Value>(form: z.ZodType<Value>) =>
  z.preprocess((given) => (typeof given === "string" ? { "*": given } : given), z.record(z.string(), form));
const Permission = byPattern(byPattern(z.string())).transform((tools) =>
  Object.entries(tools).flatMap(([tool, actions]) =>
    Object.entries(actions).flatMap(([about, action]) =>
      (tool === "edit" ? ["edit", "write"] : [tool]).map((each) => ruleOf(`${each}(${about})`, action === "deny")),
    ),
  ),
);

export function projectRules(project: Files): ToolRule[] {
  // With nobody to ask, Claude Code refuses what it would have asked about.
  const Permissions = z
    .object({ ask: Denied.catch([]), deny: Denied.catch([]) })
    .transform(({ ask, deny }) => [...ask, ...deny]);
  return [
    ...settingsOf(project, OPENCODE_SETTINGS, "tools", Switches),
    ...settingsOf(project, OPENCODE_SETTINGS, "permission", Permission),
    ...settingsOf(project, CLAUDE_SETTINGS, "permissions", Permissions),
  ].flatMap(({ value }) => value);
}

/** From its front matter. */
export function subagentRules({ tools, disallowedTools, permission }: Record<string, unknown>): ToolRule[] {
  const parts = [
    z.union([Only, Switches]).safeParse(tools),
    Denied.safeParse(disallowedTools),
    Permission.safeParse(permission),
  ];
  return parts.flatMap(({ data = [] }) => data);
}
