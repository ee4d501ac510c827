import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SAFE_OPEN } from "../../base/disk.ts";
import { ifMissing } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import type { Hooks } from "../../harness/components.ts";
import type { AgentCall, CallFolders } from "../agent.ts";
import { workdirOf } from "../sandbox/sandbox.ts";

const RUNNER_FILE = "harness2-hooks.mjs";
const NOTES_FILE = "harness2-hook-notes.txt";
const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_NOTE_CHARS = 1_000;
const MAX_NOTES_BYTES = 65_536;

// The CLIs differ in what they call a tool, in how they match it and in what a hook may print. Each calls this one
// program, so a hook means the same under all of them. Exit code 2 blocks; otherwise stdout may hold text to add.
const RUNNER = String.raw`
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";

const NAMES = {
  apply_patch: ["edit", "write"], glob: ["list", "glob"], grep: ["search", "grep"],
  agent: ["delegate", "agent", "task"], task: ["delegate", "agent", "task"], spawn_agent: ["delegate", "agent", "task"],
};
const { hook_event_name: fired, tool_name, tool_input, error, tool_response = error } = JSON.parse(readFileSync(0, "utf8"));
// Claude Code has an event of its own for a tool that failed.
const event = fired === "PostToolUseFailure" ? "PostToolUse" : fired;
// Codex puts a tool's group before its name.
const native = tool_name.toLowerCase().replace(/^(?:collaboration|multi_agent_v1)/, "");
const names = Object.hasOwn(NAMES, native) ? [...NAMES[native], native] : [native];
const path = tool_input?.file_path ?? tool_input?.filePath ?? tool_input?.path;
const input = JSON.stringify({
  hook_event_name: event,
  cwd: workspace,
  tool_name: names[0][0].toUpperCase() + names[0].slice(1),
  tool_input: path ? { ...tool_input, path, file_path: path } : tool_input,
  tool_response: typeof tool_response === "object" ? (tool_response?.stdout ?? JSON.stringify(tool_response)) : tool_response,
});
const note = (text) => appendFileSync(notesFile, text.replace(/\s+/g, " ").trim().slice(0, ${MAX_NOTE_CHARS}) + "\n");

function decisionOf({ command, timeoutSeconds = ${DEFAULT_TIMEOUT_SECONDS} }) {
  const options = { input, cwd: workspace, encoding: "utf8", timeout: Math.ceil(timeoutSeconds * 1000), killSignal: "SIGKILL" };
  const { status, stdout, stderr, error } = spawnSync("bash", ["--norc", "-c", command], options);
  if (status === 2) return { blocks: true, texts: [stderr.trim()] };
  if (status !== 0) throw new Error(command + " ended with " + (status ?? error?.code ?? "a signal") + ". " + (stderr ?? ""));
  if (!stdout.trimStart().startsWith("{")) return { texts: [] };
  const { decision, reason, additionalContext, hookSpecificOutput: specific } = JSON.parse(stdout);
  const blocks = decision === "block" || specific?.permissionDecision === "deny";
  return { blocks, texts: [blocks && (specific?.permissionDecisionReason ?? reason), specific?.additionalContext ?? additionalContext] };
}

const texts = [];
let blocked = false;
for (const hook of hooks[event]) {
  if (!names.some((name) => new RegExp(hook.matcher, "i").test(name))) continue;
  try {
    const decision = decisionOf(hook);
    texts.push(...decision.texts);
    blocked ||= decision.blocks;
  } catch (error) {
    note("A " + event + " hook failed: " + error.message);
  }
  if (blocked && event === "PreToolUse") break;
}
const text = texts.filter(Boolean).join("\n\n");
if (blocked || text) note("A " + event + " hook " + (blocked ? "blocked " : "remarked on ") + tool_name + ": " + text);
if (blocked) {
  process.stderr.write("A hook blocked this call. " + text);
  process.exitCode = 2;
} else if (text) {
  console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: fired, additionalContext: text } }));
}
`;

/** Returns the command that runs the hooks, or nothing when the harness has none. */
export async function installHookRunner(call: AgentCall, hooks: Hooks): Promise<string[] | undefined> {
  if (Object.values(hooks).flat().length === 0) return undefined;
  const { home } = call.folders;
  const given = JSON.stringify({ hooks, workspace: workdirOf(call), notesFile: join(home, NOTES_FILE) });
  await writeFile(join(home, RUNNER_FILE), `const { hooks, workspace, notesFile } = ${given};${RUNNER}`);
  return [call.sandbox?.node ?? process.execPath, join(home, RUNNER_FILE)];
}

/** What the hooks did, which a CLI's events may leave out. The solver can write to its home, so no link is followed. */
export async function readHookNotes({ home }: CallFolders): Promise<string[]> {
  const file = await open(join(home, NOTES_FILE), SAFE_OPEN)
    .catch(ifMissing)
    .catch(logFailure("warn", "cannot read what the hooks noted"));
  if (!file) return [];
  try {
    if (!(await file.stat()).isFile()) return [];
    const { buffer, bytesRead } = await file.read(Buffer.alloc(MAX_NOTES_BYTES), 0, MAX_NOTES_BYTES, 0);
    return buffer.toString("utf8", 0, bytesRead).split("\n").filter(Boolean);
  } finally {
    await file.close();
  }
}
