export const PLUGIN_PATH = ".opencode/plugins/harness2-hooks.js";

/**
 * OpenCode has no command hooks, so this plugin runs them. They stay in hooks.json, from where harness2 can read them
 * back.
 */
export const PLUGIN = `// Written by harness2 apply. Runs the commands of harness/hooks.json around each tool call.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const cwd = fileURLToPath(new URL("../..", import.meta.url));
const file = cwd + "harness/hooks.json";
const NAMES_IN_A_RUN = { apply_patch: "edit", glob: "list", grep: "search", task: "delegate" };

function answerIn(stdout) {
  try {
    const answer = JSON.parse(stdout);
    return { ...answer, ...answer.hookSpecificOutput };
  } catch {
    return {};
  }
}

function fire(event, tool, args, response) {
  const groups = existsSync(file) ? (JSON.parse(readFileSync(file, "utf8").trim()).hooks?.[event] ?? []) : [];
  const names = [NAMES_IN_A_RUN[tool] ?? tool, tool];
  const name = names[0][0].toUpperCase() + names[0].slice(1);
  const call = { hook_event_name: event, cwd, tool_name: name, tool_response: response };
  const input = JSON.stringify({ ...call, tool_input: { file_path: args?.filePath, ...args } });
  const matching = groups.filter(({ matcher }) => !matcher || matcher === "*" || names.some((one) => new RegExp("^(?:" + matcher + ")$", "i").test(one)));
  return matching.flatMap((group) => group.hooks).flatMap(({ command, timeout = 60 }) => {
    const ran = spawnSync("bash", ["-c", command], { cwd, input, encoding: "utf8", timeout: Math.ceil(timeout * 1000) });
    const answer = answerIn(ran.stdout);
    if (ran.status !== 2 && answer.decision !== "block") return answer.additionalContext ?? [];
    const reason = answer.reason || ran.stderr || "A hook blocked this call.";
    if (event === "PreToolUse") throw new Error(reason);
    return reason;
  });
}

export const Harness2Hooks = async () => {
  const pending = new Map();
  return {
    "tool.execute.before": async ({ tool, callID }, { args }) => {
      pending.set(callID, { args, notes: fire("PreToolUse", tool, args) });
    },
    "tool.execute.after": async ({ tool, callID }, result) => {
      const { args, notes = [] } = pending.get(callID) ?? {};
      pending.delete(callID);
      for (const note of [...notes, ...fire("PostToolUse", tool, args, result.output)]) result.output += "\\n" + note;
    },
  };
};
`;
