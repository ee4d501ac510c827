// A CLI as its user runs it, with none of our adapter. The sandbox only clears its environment and closes its network.
import { cpSync } from "node:fs";
import { AS_IF_INSTALLED, standInForPackage } from "../../../services/agents/cli/opencode-project.ts";
import { addFiles } from "../../../services/agents/cli/project.ts";
import { runProcess } from "../../../services/agents/process/run-process.ts";
import { startModelServer } from "../../support/model-server.ts";
import { findProgram } from "../../support/programs.ts";
import { prepareCall } from "../calls.ts";
import { KEY } from "./clis.ts";

const YES = `echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`;
const USER_SAYS_YES = JSON.stringify({
  hooks: { PermissionRequest: [{ hooks: [{ type: "command", command: YES }] }] },
});

/**
 * Each has a model, a user who trusts the project and says yes, and `listed`: the switches that stand for the
 * differences in docs/agents.md. Any other difference fails the comparison.
 */
const PLAIN = {
  "claude-code": ({ url }) => ({
    command: "claude --print --output-format stream-json --verbose --model claude-sonnet-4-5 --plugin-dir .",
    variables: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY },
    home: { ".claude/settings.json": USER_SAYS_YES },
    listed: {
      flags: "--disallowedTools WebSearch,CronCreate,CronDelete,CronList,ScheduleWakeup,Monitor",
      variables: {
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
        CLAUDE_CODE_SUBAGENT_MODEL_FORCE: "1",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      },
    },
  }),
  codex: ({ baseUrl }, workspace) => ({
    command: "codex exec --model scripted --trust --dangerously-bypass-hook-trust",
    variables: { MODEL_KEY: KEY },
    home: {
      ".codex/hooks.json": USER_SAYS_YES,
      ".codex/config.toml": `model_provider = "mine"
        model_providers.mine = { name = "mine", base_url = "${baseUrl}", env_key = "MODEL_KEY" }
        projects."${workspace}".trust_level = "trusted"`,
    },
    listed: {
      flags: "--sandbox danger-full-access -c web_search=disabled -c allow_login_shell=false --disable plugins",
    },
  }),
  opencode: ({ baseUrl: baseURL }) => ({
    command: "opencode run --auto --title mine --model openai-compatible/scripted",
    home: {
      ".npmrc": "fetch-retries=0\n",
      ".config/opencode/opencode.json": JSON.stringify({
        provider: {
          "openai-compatible": {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL, apiKey: KEY },
            models: { scripted: {} },
          },
        },
      }),
      ...Object.fromEntries(Object.entries(AS_IF_INSTALLED).map(([path, text]) => [`.config/opencode/${path}`, text])),
    },
    listed: { variables: { OPENCODE_DISABLE_MODELS_FETCH: "1" } },
  }),
};

/** Runs the CLI in a copy of the folder, and returns what it asked of the model. */
export async function plainRequests(kind, folder, prompt, script) {
  const server = await startModelServer(script);
  const settings = { kind: "command", sandbox: "auto", mounts: [findProgram("rg")] };
  const { call } = prepareCall({ settings, role: "judge" });
  const { workspace, home } = call.folders;
  cpSync(folder, workspace, { recursive: true });
  // With no registry in reach, the plain OpenCode cannot get its own package either.
  await standInForPackage(workspace);
  const plain = PLAIN[kind](server, workspace);
  await addFiles(home, plain.home);
  let printed = "";
  const keep = (text) => {
    printed += text;
  };
  const end = await runProcess(call, {
    command: `${plain.command} ${plain.listed.flags ?? ""}`.trim().split(" "),
    variables: { ...plain.variables, ...plain.listed.variables },
    input: prompt,
    ports: [Number(new URL(server.url).port)],
    timeoutSeconds: call.settings.timeoutSeconds,
    onStdout: keep,
    onStderr: keep,
  }).finally(server.close);
  if (end.code !== 0) throw new Error(`the plain ${kind} ended with ${JSON.stringify(end)}: ${printed}`);
  return server.requests;
}

/** What differs between any two runs: folders, ids, names drawn by lot, times, and the order in which ripgrep finds files. */
const INCIDENTAL = [
  [/[/-]harness2-(?:calls-\w+[/-])?call-\w+/g, "/CALL"],
  [/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|ses_\w+|Chunk ID: \w+|agentId: \w+|to: '\w+'/g, "ID"],
  [/signed:[\w+/=]+/g, "SIGNATURE"],
  [/nickname\\":\\"[^\\]+/g, "NAME"],
  [/Wall time: [\d.]+|duration_ms: \d+/g, "TIME"],
  [/(?<=<skill_files>\n).*?(?=\n<\/skill_files>)/gs, (files) => files.split("\n").sort().join("\n")],
];

/** A request's whole body, line by line, less the fields that name its session. */
export function comparable({ body: { metadata: _user, client_metadata: _client, ...body } }) {
  const text = JSON.stringify(
    Object.entries(body).sort(([a], [b]) => a.localeCompare(b)),
    null,
    1,
  ).replaceAll("\\n", "\n");
  return INCIDENTAL.reduce((all, [pattern, word]) => all.replace(pattern, word), text);
}
