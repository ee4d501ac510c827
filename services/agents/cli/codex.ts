import { join } from "node:path";
import { stringify } from "smol-toml";
import { z } from "zod";
import type { Environment } from "../../base/environment.ts";
import { workdirOf } from "../sandbox/sandbox.ts";
import {
  type Access,
  type Adapter,
  type CliFault,
  type CliReport,
  type CliSetup,
  type EventReader,
  MAX_RETRIES,
  NEVER_MS,
} from "./adapter.ts";
import { CodexSessions } from "./codex-sessions.ts";
import { dropSubagentModels } from "./codex-subagents.ts";
import { hookSettings, skillFiles } from "./native-harness.ts";
import { saysYes, YES_HOOKS } from "./project.ts";

const KEY_VARIABLE = "HARNESS2_GATEWAY_KEY";
/** Codex compacts at this share of its own idea of the window, which a limit of ours can only lower. */
const SHARE_BEFORE_COMPACTING = 0.9;
/** Takes the place of Codex's rule that forbids subagents unless the user asks, as a harness's text cannot. */
const DELEGATION = "You may spawn sub-agents when your instructions or an agent role's description call for it.";
const TRUST_HOOKS = "--dangerously-bypass-hook-trust";
/** The first two need an account. Images are paid for at another endpoint, and not in tokens. */
const FEATURES_OFF = { remote_plugin: false, apps: false, image_generation: false };

export const codex: Adapter = {
  program: "codex",
  npmPackage: "@openai/codex",
  testedVersion: "0.177.3",
  signInFile: ".codex/auth.json",
  ownFolders: [".codex", ".agents/skills"],
  reader,
  invoke(setup, { access, instructions, skills, subagents, hookRunner }) {
    const subagentFiles = subagents.map(({ name, description, body }) => [
      `.codex/agents/${name}.toml`,
      stringify({ name, description, developer_instructions: body }),
    ]);
    const configuration = {
      ...pinned(setup),
      developer_instructions: instructions,
      approval_policy: "never",
      project_doc_max_bytes: 0,
      features: {
        ...FEATURES_OFF,
        plugins: false,
        multi_agent_v2: { multi_agent_mode_hint_text: DELEGATION },
        omit_skill_descriptions: false,
      },
      agents: { enabled: access === "solve" },
      skills: { bundled: { enabled: false } },
      ...providerEntry(setup),
    };
    return {
      args: [...commonArgs(setup, access), ...(hookRunner ? [TRUST_HOOKS] : [])],
      variables: variablesOf(setup),
      files: {
        ".codex/config.toml": stringify(configuration),
        ".codex/hooks.json": hookSettings(hookRunner),
        ...skillFiles(".agents/skills", skills),
        ...Object.fromEntries(subagentFiles),
      },
    };
  },
  async invokeInProject(setup) {
    const { call } = setup;
    const { workspace } = call.folders;
    await dropSubagentModels(workspace);
    const overrides = {
      ...pinned(setup),
      features: FEATURES_OFF,
      approval_policy: saysYes(call) ? "on-request" : "never",
      // Another reviewer is another model.
      approvals_reviewer: "user",
    };
    // Codex takes a provider from no project's settings. Its plugins come from a catalogue that it downloads.
    const configuration = {
      features: { plugins: false },
      projects: { [workdirOf(call)]: { trust_level: "trusted" } },
      ...providerEntry(setup),
    };
    return {
      args: [
        ...[...commonArgs(setup, "solve"), TRUST_HOOKS, ...asFlags(overrides)],
        // Its own sandbox keeps a repository read-only unless that is named.
        ...(call.settings.sandbox === "none" ? ["--add-dir", join(workspace, ".git")] : []),
      ],
      variables: variablesOf(setup),
      files: {
        ".codex/config.toml": stringify(configuration),
        ".codex/hooks.json": JSON.stringify({ hooks: saysYes(call) ? YES_HOOKS : {} }),
      },
    };
  },
};

function commonArgs({ call }: CliSetup, access: Access): string[] {
  // Codex's own sandbox cannot start inside ours, and every command would fail in silence.
  const ownSandbox = access === "read" ? "read-only" : "workspace-write";
  const sandbox = call.settings.sandbox === "none" ? ownSandbox : "danger-full-access";
  return ["exec", "--json", "--skip-git-repo-check", "--sandbox", sandbox];
}

function variablesOf({ call, key }: CliSetup): Environment {
  return { CODEX_HOME: join(call.folders.home, ".codex"), [KEY_VARIABLE]: key };
}

/** The settings that hold in every call, whatever a project's say. */
function pinned({ call, model }: CliSetup): object {
  const { effort, contextWindow } = call.settings;
  return {
    model: model.name,
    model_reasoning_effort: effort,
    model_auto_compact_token_limit: contextWindow && Math.floor(contextWindow * SHARE_BEFORE_COMPACTING),
    check_for_update_on_startup: false,
    web_search: "disabled",
    // A login shell would replace the worker's PATH.
    allow_login_shell: false,
    analytics: { enabled: false },
    feedback: { enabled: false },
  };
}

/** Only the command line outranks a project's settings. A table is given key by key, so that its other keys stay. */
function asFlags(settings: object, prefix = ""): string[] {
  return Object.entries(settings).flatMap(([name, value]: [string, unknown]) => {
    if (value && typeof value === "object") return asFlags(value, `${prefix}${name}.`);
    return value === undefined ? [] : ["--config", `${prefix}${name}=${JSON.stringify(value)}`];
  });
}

function providerEntry({ model, baseUrl, key }: CliSetup): object {
  if (!baseUrl) return {};
  const provider = {
    name: "harness2",
    base_url: baseUrl,
    env_key: key && KEY_VARIABLE,
    requires_openai_auth: !key && model.provider === "openai",
    wire_api: "responses",
    // The two kinds of retry multiply, and this one covers a failed request too.
    stream_max_retries: MAX_RETRIES,
    request_max_retries: 0,
    stream_idle_timeout_ms: key && NEVER_MS,
  };
  return { model_provider: "harness2", model_providers: { harness2: provider } };
}

// These say how the call goes. The steps come from the session files.
const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("item.started"), item: z.object({ id: z.string(), command: z.string() }) }),
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ id: z.string().optional(), type: z.string(), text: z.string().optional() }),
  }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("turn.completed") }),
]);

function reader(home: string): EventReader {
  let sessions: CodexSessions | undefined;
  const commands = new Map<string | undefined, string>();
  return {
    underWay: () =>
      [...commands.values()].map((input) => ({ type: "tool", name: "shell", input, output: "", failed: false })),
    async read(json, report) {
      const event = Event.safeParse(json).data;
      if (event?.type === "item.started") commands.set(event.item.id, event.item.command);
      if (event?.type === "item.completed") commands.delete(event.item.id);
      if (event?.type === "thread.started") sessions = new CodexSessions(join(home, ".codex"), event.thread_id);
      else if (event) note(event, report);
      return (await sessions?.newSteps()) ?? [];
    },
    async rest(report) {
      const steps = (await sessions?.lastSteps()) ?? [];
      if (sessions?.tokens) report.tokens = sessions.tokens;
      return steps;
    },
  };
}

function note(event: z.infer<typeof Event>, report: CliReport): void {
  if (event.type === "turn.completed") report.closed = true;
  if (event.type === "turn.failed") report.fault = faultIn(event.error.message);
  if (event.type === "error") {
    report.retrying = faultIn(event.message);
    report.uncounted ||= /stream disconnected/.test(event.message);
  }
  // An item of type "error" is a warning, which a good run has too.
  if (event.type === "item.completed" && event.item.type !== "error") {
    report.retrying = undefined;
    if (event.item.type === "agent_message") report.reply = event.item.text ?? "";
  }
}

function faultIn(message: string): CliFault {
  if (/usage limit|quota exceeded/i.test(message)) return { message, status: 402 };
  // Of a 400 Codex prints the body alone.
  if (message.startsWith("{")) return { message, status: 400 };
  const status = /status:? (\d{3})\b/.exec(message)?.[1];
  return { message, status: status ? Number(status) : undefined };
}
