import { join } from "node:path";
import { z } from "zod";
import type { Step } from "../../../events/trajectory.ts";
import type { Environment } from "../../base/environment.ts";
import { sum } from "../../base/lists.ts";
import { THINKING_TOKENS } from "../builtin/connection.ts";
import { EDITABLE_FOLDER } from "../call-folders.ts";
import {
  type Access,
  type Adapter,
  type CliReport,
  type CliSetup,
  Count,
  type EventReader,
  MAX_RETRIES,
  NEVER_MS,
} from "./adapter.ts";
import { inProject } from "./claude-code-project.ts";
import { hookSettings, markdown, skillFiles } from "./native-harness.ts";

const READING = ["Read", "Glob", "Grep"];
const SOLVING = [...READING, "Bash", "Write", "Edit", "Skill", "Agent"];
/** Reading in the workspace needs no permission. No tool removes a file, so an editor gets `rm`. */
const TOOLS: Record<Access, { offered: string[]; allowed: string[] }> = {
  solve: { offered: SOLVING, allowed: SOLVING },
  edit: {
    offered: [...READING, "Write", "Edit", "Bash"],
    allowed: [`Edit(./${EDITABLE_FOLDER}/**)`, `Bash(rm ${EDITABLE_FOLDER}/*)`],
  },
  read: { offered: READING, allowed: [] },
};

/** Claude Code takes no smaller window for a model that it knows. */
const SMALLEST_WINDOW_TOKENS = 100_000;
const NO_TIME_OUTS = {
  API_TIMEOUT_MS: String(NEVER_MS),
  API_FORCE_IDLE_TIMEOUT: "0",
  CLAUDE_ENABLE_BYTE_WATCHDOG: "0",
  CLAUDE_ENABLE_STREAM_WATCHDOG: "0",
  CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS: String(NEVER_MS),
};

export const claudeCode: Adapter = {
  program: "claude",
  npmPackage: "@anthropic-ai/claude-code",
  testedVersion: "2.1.358",
  signInFile: ".claude/.credentials.json",
  ownFolders: [".claude"],
  reader,
  invoke(setup, { access, instructions, skills, subagents, hookRunner }) {
    const { offered, allowed } = TOOLS[access];
    const instructionsFile = join(setup.call.folders.home, "instructions.md");
    return {
      args: [
        ...commonArgs(setup),
        ...["--permission-mode", "dontAsk", "--setting-sources", "user", "--strict-mcp-config"],
        ...["--append-system-prompt-file", instructionsFile, "--tools", offered.join(",")],
        ...(allowed.length > 0 ? ["--allowedTools", ...allowed] : []),
      ],
      variables: {
        ...commonVariables(setup),
        CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      },
      files: {
        "instructions.md": instructions,
        ".claude/settings.json": hookSettings(hookRunner, ["PostToolUseFailure"]),
        ...skillFiles(".claude/skills", skills),
        ...Object.fromEntries(subagents.map((subagent) => [`.claude/agents/${subagent.name}.md`, markdown(subagent)])),
      },
    };
  },
  invokeInProject: (setup) => inProject(setup, { args: commonArgs(setup), variables: commonVariables(setup) }),
};

function commonArgs({ call: { settings }, model }: CliSetup): string[] {
  return [
    ...["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence", `--model=${model.name}`],
    ...(settings.effort ? ["--effort", settings.effort] : []),
  ];
}

function commonVariables({ call: { folders, settings }, model, baseUrl, key }: CliSetup): Environment {
  return {
    ...(key && { ANTHROPIC_API_KEY: key, ...NO_TIME_OUTS }),
    ANTHROPIC_BASE_URL: baseUrl?.replace(/\/v1$/, ""),
    // Every alias is the one model, so that a subagent's or a helper's tokens have the configured price.
    ...Object.fromEntries(
      ["HAIKU", "SONNET", "OPUS", "FABLE"].map((size) => [`ANTHROPIC_DEFAULT_${size}_MODEL`, model.name]),
    ),
    CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: "1",
    CLAUDE_CONFIG_DIR: join(folders.home, ".claude"),
    CLAUDE_CODE_TMPDIR: folders.tmp,
    CLAUDE_CODE_MAX_RETRIES: String(MAX_RETRIES),
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: settings.maxOutputTokens?.toString(),
    // A model that has no levels of effort ignores --effort and takes this. The others ignore this.
    MAX_THINKING_TOKENS: settings.effort && String(THINKING_TOKENS[settings.effort]),
    ...(settings.contextWindow && windowVariables(model.name, settings.contextWindow)),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // A server left running in the background would keep the call open until its time is up.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    DISABLE_AUTOUPDATER: "1",
  };
}

function windowVariables(model: string, tokens: number): Environment {
  if (!model.includes("claude")) return { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(tokens) };
  const percent = Math.floor((100 * tokens) / SMALLEST_WINDOW_TOKENS);
  return {
    CLAUDE_CODE_AUTO_COMPACT_WINDOW: String(Math.max(tokens, SMALLEST_WINDOW_TOKENS)),
    CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: percent < 100 ? String(percent) : undefined,
  };
}

/** A random id and a duration, which would make equal behaviour look different. */
const SUBAGENT_FOOTER = /\nagentId: .*\n<usage>[^<]*<\/usage>$/;
const SubagentName = z.string().catch("subagent");
const Block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.looseObject({}) }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    is_error: z.boolean().default(false),
    content: z.union([z.string(), z.array(z.object({ text: z.string().default("[not text]") }))]).default(""),
  }),
]);
const Result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().default(""),
  api_error_status: z.number().nullish(),
  total_cost_usd: z.number().nonnegative().optional(),
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: Count,
        outputTokens: Count,
        cacheReadInputTokens: Count,
        cacheCreationInputTokens: Count,
      }),
    )
    .default({}),
});
const Event = z.discriminatedUnion("type", [
  Result,
  z.object({
    type: z.literal("system"),
    subtype: z.literal("api_retry"),
    error_status: z.number().nullish(),
    error: z.string().catch("an error"),
  }),
  z.object({
    type: z.enum(["assistant", "user"]),
    parent_tool_use_id: z.string().nullish(),
    /** Set on a message that Claude Code made up to tell of a failed request. */
    error: z.unknown().optional(),
    message: z.object({
      id: z.string().optional(),
      content: z.array(Block.optional().catch(undefined)),
      usage: z
        .object({ cache_creation: z.object({ ephemeral_1h_input_tokens: Count }) })
        .optional()
        .catch(undefined),
    }),
  }),
]);

function reader(): EventReader {
  const uses = new Map<string, { name: string; input: Record<string, unknown> }>();
  /** By message, since each of its blocks is an event that repeats its usage. The closing event leaves these out. */
  const hourWrites = new Map<string | undefined, number>();
  const read = (json: unknown, report: CliReport): Step[] => {
    const event = Event.safeParse(json).data;
    if (!event) return [];
    if (event.type === "result") return close(event, [...hourWrites.values()], report);
    if (event.type === "system") {
      const status = event.error_status ?? undefined;
      report.retrying = { message: status ? `HTTP ${status}: ${event.error}` : "it cannot connect", status };
      report.uncounted ||= !status;
      return [];
    }
    if (event.error) return [];
    report.retrying = undefined;
    const { id, usage } = event.message;
    if (usage) hourWrites.set(id, usage.cache_creation.ephemeral_1h_input_tokens);
    const parent = uses.get(event.parent_tool_use_id ?? "");
    const actor = parent && { by: SubagentName.parse(parent.input.subagent_type) };
    return event.message.content.flatMap((block): Step[] => {
      if (block?.type === "tool_use") uses.set(block.id, block);
      if (block?.type === "text" && event.type === "assistant") return [{ type: "text", text: block.text, ...actor }];
      if (block?.type !== "tool_result") return [];
      const { content, tool_use_id, is_error: failed } = block;
      const { name = "unknown", input = {} } = uses.get(tool_use_id) ?? {};
      uses.delete(tool_use_id);
      const whole = typeof content === "string" ? content : content.map(({ text }) => text).join("\n");
      const output = name === "Agent" ? whole.replace(SUBAGENT_FOOTER, "") : whole;
      return [{ type: "tool", name, input: JSON.stringify(input), output, failed, ...actor }];
    });
  };
  const underWay = () =>
    [...uses.values()].map(
      ({ name, input }): Step => ({ type: "tool", name, input: JSON.stringify(input), output: "", failed: false }),
    );
  return { read, underWay };
}

/** `subtype` says "success" even after a provider's error. Only `modelUsage` counts subagents. */
function close(event: z.infer<typeof Result>, hourWrites: number[], report: CliReport): Step[] {
  const total = (key: keyof (typeof event.modelUsage)[string]) =>
    sum(Object.values(event.modelUsage).map((usage) => usage[key]));
  const [cacheRead, cacheWrite] = [total("cacheReadInputTokens"), total("cacheCreationInputTokens")];
  report.tokens = {
    input: total("inputTokens") + cacheRead + cacheWrite,
    output: total("outputTokens"),
    cacheRead,
    cacheWrite,
    cacheWriteHour: sum(hourWrites),
  };
  report.usd = event.total_cost_usd;
  report.closed = !event.is_error && event.subtype === "success";
  if (report.closed) report.reply = event.result;
  else report.fault = { message: event.result || event.subtype, status: event.api_error_status ?? undefined };
  return [];
}
