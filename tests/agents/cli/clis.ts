// The real CLIs against a scripted model. This shows wiring, never a gain.
import { readdirSync, readFileSync } from "node:fs";
import { startModelServer } from "../../support/model-server.ts";
import { prepareCall } from "../calls.ts";

export const KEY = "made-up-key-5f1c9a7e2b";
export const PRICE = { input: 1, output: 2, cacheRead: 0.1 };

/** How each CLI's tools are called. */
export const CLIS = {
  "claude-code": {
    program: "claude",
    model: "anthropic/claude-sonnet-4-5",
    shell: (command) => ({ tool: "Bash", args: { command } }),
    read: (file_path) => ({ tool: "Read", args: { file_path } }),
    write: (file_path, content) => ({ tool: "Write", args: { file_path, content } }),
    skill: (skill) => ({ tool: "Skill", args: { skill } }),
    delegate: (subagent_type, prompt) => ({ tool: "Agent", args: { description: "check", prompt, subagent_type } }),
  },
  codex: {
    program: "codex",
    model: "openai/scripted",
    shell: (cmd) => ({ tool: "exec_command", args: { cmd } }),
    read: (path) => CLIS.codex.shell(`cat ${path}`),
    write: (path, content) => CLIS.codex.shell(`printf %s '${content}' > ${path}`),
    skill: (name) => CLIS.codex.shell(`cat ~/.agents/skills/${name}/SKILL.md`),
    delegate: (agent_type, message) => ({
      tool: "spawn_agent",
      namespace: "multi_agent_v1",
      args: { agent_type, message },
    }),
  },
  opencode: {
    program: "opencode",
    model: "openai-compatible/scripted",
    shell: (command) => ({ tool: "bash", args: { command, description: "run" } }),
    read: (filePath) => ({ tool: "read", args: { filePath } }),
    write: (filePath, content) => ({ tool: "write", args: { filePath, content } }),
    skill: (name) => ({ tool: "skill", args: { name } }),
    delegate: (subagent_type, prompt) => ({ tool: "task", args: { description: "check", prompt, subagent_type } }),
  },
};

/** One call in the sandbox, whose only way out is to the scripted model. `left` are the processes that outlived it. */
export async function callCli(kind, script, { settings = {}, server: options, ...rest } = {}) {
  const server = await startModelServer((request) => script(request, prepared), options);
  const signIn = settings.gateway === false ? {} : { apiKeyEnv: "MODEL_KEY" };
  const prepared = prepareCall({
    settings: {
      kind,
      model: CLIS[kind]?.model,
      baseUrl: server.baseUrl,
      price: PRICE,
      sandbox: "auto",
      ...signIn,
      ...settings,
    },
    environment: { MODEL_KEY: KEY },
    ...rest,
  });
  try {
    return { ...(await prepared.run()), requests: server.requests, left: processesOf(prepared.call) };
  } finally {
    await server.close();
  }
}

/** Those whose command line names the call's folders, as its sandbox's does. */
function processesOf({ folders }) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(folders.workspace);
    } catch {
      return false;
    }
  });
}
