import { stringify } from "smol-toml";
import type { AgentCall } from "../agent.ts";
import { geminiThinking } from "../builtin/connection.ts";
import { type CliSetup, type Guidance, NEVER_MS } from "../cli/adapter.ts";
import { guidanceFor, markdown, skillFiles } from "../cli/native-harness.ts";
import { saysYes } from "../cli/project.ts";
import { type Furnishing, solversHarness } from "./furnishing.ts";
import { prepareProject, SUBAGENTS } from "./gemini-project.ts";

const ACP_FLAGS = ["--acp", "--experimental-acp"];
/** The provider runs these: they reach past the sandbox, and the first has a price of its own. */
const WEB_TOOLS = ["google_web_search", "web_fetch"];
/** A reviewer has no skills or subagents. */
const NOT_FOR_REVIEWERS = ["invoke_agent", "activate_skill"];

/** Gemini CLI. In a project it loads the harness from the workspace, and otherwise only from its home. */
export async function gemini(setup: CliSetup): Promise<Furnishing> {
  const { call, model, key } = setup;
  const hasFlag = call.settings.command?.some((word) => ACP_FLAGS.includes(word));
  return {
    args: [...(hasFlag ? [] : ["--acp"]), `--model=${model.name}`],
    variables: {
      // Only in a folder that it trusts does it load GEMINI.md, which among a task's files is data.
      GEMINI_CLI_TRUST_WORKSPACE: String(call.project !== undefined),
      GEMINI_CLI_NO_RELAUNCH: "true",
      GEMINI_SANDBOX: "false",
      ...(key && { GEMINI_API_HEADERS_TIMEOUT_MS: String(NEVER_MS) }),
    },
    files: {
      ".gemini/settings.json": JSON.stringify(settingsOf(setup)),
      ...(call.role === "solver" && { ".gemini/policies/harness2.toml": await solversPolicy(call) }),
      ...(call.project ? await prepareProject(setup) : harnessFiles(await guidanceFor(call))),
    },
  };
}

function settingsOf({ call: { role, settings }, model, key }: CliSetup): object {
  const thinkingConfig = settings.effort && geminiThinking(model.name, settings.effort);
  const effort = { match: { model: model.name }, modelConfig: { generateContentConfig: { thinkingConfig } } };
  return {
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, plan: { enabled: false } },
    ...(key && { security: { auth: { selectedType: "gemini-api-key" } } }),
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    advanced: { ignoreLocalEnv: true },
    tools: {
      // It would download ripgrep.
      useRipgrep: false,
      shell: { enableInteractiveShell: false },
      exclude: [...WEB_TOOLS, ...(role === "solver" ? [] : NOT_FOR_REVIEWERS)],
    },
    ...(thinkingConfig && { modelConfigs: { customOverrides: [effort] } }),
  };
}

/** It refuses a subagent, and a subagent's tool, where it would have to ask. A project's own rules outrank this. */
async function solversPolicy(call: AgentCall): Promise<string> {
  const subagents = async () => (await solversHarness(call)).subagents.map(({ name }) => name);
  const toolName = saysYes(call) ? "*" : ["activate_skill", "run_shell_command", ...(await subagents())];
  return stringify({ rule: [{ toolName, decision: "allow", priority: 1, allowRedirection: true }] });
}

function harnessFiles({ instructions, skills, subagents }: Guidance): Record<string, string> {
  return {
    ".gemini/GEMINI.md": instructions,
    ...skillFiles(".gemini/skills", skills),
    ...Object.fromEntries(subagents.map((subagent) => [`${SUBAGENTS}/${subagent.name}.md`, markdown(subagent)])),
  };
}
