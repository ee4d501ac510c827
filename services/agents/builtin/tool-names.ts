// The built-in agent's tools as the agent CLIs know them, since a project's hooks and rules are written for those.
import { resolve } from "node:path";
import { Mapping } from "../../base/parsing/mapping.ts";
import type { ToolResult } from "./tools.ts";

export interface ToolUse {
  name: string;
  input: unknown;
}

/** Claude Code's name comes first. */
const NATIVE_NAMES = new Map([
  ["list", ["Glob", "LS"]],
  ["read", ["Read"]],
  ["search", ["Grep"]],
  ["write", ["Write", "apply_patch"]],
  ["edit", ["Edit", "apply_patch"]],
  ["bash", ["Bash"]],
  ["skill", ["Skill", "SlashCommand"]],
  ["delegate", ["Agent", "Task", "spawn_agent"]],
]);
const NATIVE_KEYS = new Map<string, Record<string, string>>([
  ["read", { path: "file_path" }],
  ["write", { path: "file_path" }],
  ["edit", { path: "file_path", old: "old_string", new: "new_string" }],
  ["skill", { name: "skill" }],
  ["delegate", { name: "subagent_type" }],
]);

export const isFromMcp = (name: string) => name.startsWith("mcp__");

export function namesOf(tool: string): string[] {
  return [...(NATIVE_NAMES.get(tool) ?? []), tool];
}

export function argumentsOf({ input }: ToolUse): Record<string, unknown> {
  return Mapping.safeParse(input).data ?? {};
}

/** Our own keys stay beside Claude Code's, so that a hook which an improver wrote finds them. */
export function nativeInput(use: ToolUse, workspace: string): Record<string, unknown> {
  const input = { ...argumentsOf(use) };
  for (const [own, native] of Object.entries(NATIVE_KEYS.get(use.name) ?? {})) {
    const value = input[own];
    input[native] = own === "path" && typeof value === "string" ? resolve(workspace, value) : value;
  }
  if (use.name === "bash" && typeof input.timeout === "number") input.timeout *= 1000;
  return input;
}

export function ownInput(tool: string, native: Record<string, unknown>): Record<string, unknown> {
  const input = { ...native };
  for (const [own, key] of Object.entries(NATIVE_KEYS.get(tool) ?? {})) input[own] = native[key] ?? native[own];
  if (tool === "bash" && typeof input.timeout === "number") input.timeout /= 1000;
  return input;
}

export function nativeResponse(use: ToolUse, { output }: ToolResult, workspace: string): unknown {
  if (isFromMcp(use.name)) return [{ type: "text", text: output }];
  if (use.name === "bash") return { stdout: output, stderr: "", interrupted: false };
  return { success: true, filePath: nativeInput(use, workspace).file_path, output };
}
