import { join } from "node:path";
import { stringify } from "smol-toml";
import { z } from "zod";
import type { Step } from "../../../events/trajectory.ts";
import { type Adapter, type CliReport, type CliSetup, Count, MAX_RETRIES } from "./adapter.ts";
import { hookSettings, skillFiles } from "./native-harness.ts";

const KEY_VARIABLE = "HARNESS2_GATEWAY_KEY";

export const codex: Adapter = {
  program: "codex",
  npmPackage: "@openai/codex",
  testedVersion: "0.177.3",
  signInFile: ".codex/auth.json",
  ownFolders: [".codex", ".agents/skills"],
  reader: () => read,
  invoke(setup) {
    const { call, access, key, skills, subagents, hookRunner } = setup;
    // Codex's own sandbox cannot start inside ours, and every command would fail in silence.
    const ownSandbox = access === "read" ? "read-only" : "workspace-write";
    const sandbox = call.settings.sandbox === "none" ? ownSandbox : "danger-full-access";
    const subagentFiles = subagents.map(({ name, description, body }) => [
      `.codex/agents/${name}.toml`,
      stringify({ name, description, developer_instructions: body }),
    ]);
    return {
      args: [
        ...["exec", "--json", "--skip-git-repo-check", "--ephemeral", "--sandbox", sandbox],
        ...(hookRunner ? ["--dangerously-bypass-hook-trust"] : []),
      ],
      variables: { CODEX_HOME: join(call.folders.home, ".codex"), [KEY_VARIABLE]: key },
      files: {
        ".codex/config.toml": configuration(setup),
        ".codex/hooks.json": hookSettings(hookRunner),
        ...skillFiles(".agents/skills", skills),
        ...Object.fromEntries(subagentFiles),
      },
    };
  },
};

function configuration({ call, access, model, baseUrl, key, instructions }: CliSetup): string {
  const provider = {
    name: "harness2",
    base_url: baseUrl,
    env_key: key && KEY_VARIABLE,
    requires_openai_auth: !key && model.provider === "openai",
    wire_api: "responses",
    // The two kinds of retry multiply, and this one covers a failed request too.
    stream_max_retries: MAX_RETRIES,
    request_max_retries: 0,
  };
  return stringify({
    model: model.name,
    model_reasoning_effort: call.settings.effort,
    developer_instructions: instructions,
    approval_policy: "never",
    check_for_update_on_startup: false,
    web_search: "disabled",
    project_doc_max_bytes: 0,
    // A login shell would replace the worker's PATH.
    allow_login_shell: false,
    analytics: { enabled: false },
    feedback: { enabled: false },
    features: {
      plugins: false,
      remote_plugin: false,
      apps: false,
      multi_agent: access === "solve",
      omit_skill_descriptions: false,
    },
    skills: { bundled: { enabled: false } },
    ...(baseUrl && { model_provider: "harness2", model_providers: { harness2: provider } }),
  });
}

const Item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent_message"), text: z.string() }),
  z.object({
    type: z.literal("command_execution"),
    command: z.string(),
    aggregated_output: z.string(),
    exit_code: z.number().nullish(),
  }),
  z.object({ type: z.literal("file_change"), changes: z.unknown(), status: z.string() }),
  z.object({
    type: z.literal("collab_tool_call"),
    tool: z.string(),
    prompt: z.string().nullish(),
    agents_states: z.record(z.string(), z.object({ message: z.string().nullish() })).catch({}),
    status: z.string(),
  }),
]);
// Events and items of type "error" are left out: they are warnings and retries, which a good run has too.
const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("item.completed"), item: Item }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({ input_tokens: Count, cached_input_tokens: Count, output_tokens: Count }),
  }),
]);

function read(json: unknown, report: CliReport): Step[] {
  const event = Event.safeParse(json).data;
  if (!event) return [];
  if (event.type === "item.completed") return [stepOf(event.item, report)];
  report.closed = event.type === "turn.completed";
  if (event.type === "turn.completed") {
    const { input_tokens: input, cached_input_tokens: cacheRead, output_tokens: output } = event.usage;
    report.tokens = { input, cacheRead, output };
  } else {
    const { message } = event.error;
    const status = /usage limit|quota exceeded/i.test(message) ? "402" : /status:? (\d{3})\b/.exec(message)?.[1];
    report.fault = { message, status: status ? Number(status) : undefined };
  }
  return [];
}

function stepOf(item: z.infer<typeof Item>, report: CliReport): Step {
  const tool = (name: string, input: object, output: string, failed: boolean): Step => {
    return { type: "tool", name, input: JSON.stringify(input), output, failed };
  };
  switch (item.type) {
    case "agent_message":
      report.reply = item.text;
      return { type: "text", text: item.text };
    case "command_execution":
      return tool("bash", { command: item.command }, item.aggregated_output, item.exit_code !== 0);
    case "file_change":
      return tool("apply_patch", { changes: item.changes }, "", item.status !== "completed");
    case "collab_tool_call": {
      report.uncounted = true;
      const answers = Object.values(item.agents_states).flatMap(({ message }) => message ?? []);
      return tool(item.tool, { prompt: item.prompt }, answers.join("\n"), item.status !== "completed");
    }
  }
}
