// Gemini CLI's own words for its files, tools and hook events.
import { posix } from "node:path";
import { tryParse } from "../../base/failures.ts";

export const GEMINI_SETTINGS = ".gemini/settings.json";

const GEMINI_PATH = /(?:^|\/)(?:GEMINI\.md$|\.gemini(?:\/|$)|\.geminiignore$)/;

/** Apart from `isHarnessPath`, since to a harness of another agent these have always been the project's own files. */
export const isGeminiPath = (path: string) => GEMINI_PATH.test(path);

/** Those that other agents have too, with Claude Code's name for each. */
export const GEMINI_EVENTS = new Map([
  ["BeforeTool", "PreToolUse"],
  ["AfterTool", "PostToolUse"],
  ["BeforeAgent", "UserPromptSubmit"],
  ["AfterAgent", "Stop"],
]);

/** `own` is the built-in agent's tool for the same work. Of two with one such tool, the first stands for it. */
export const GEMINI_TOOLS = [
  { gemini: "run_shell_command", claude: "Bash", own: "bash" },
  { gemini: "read_file", claude: "Read", own: "read" },
  { gemini: "read_many_files", claude: "Read", own: "read" },
  { gemini: "write_file", claude: "Write", own: "write" },
  { gemini: "replace", claude: "Edit", own: "edit" },
  { gemini: "list_directory", claude: "LS", own: "list" },
  { gemini: "glob", claude: "Glob", own: "list" },
  { gemini: "grep_search", claude: "Grep", own: "search" },
  { gemini: "activate_skill", claude: "Skill", own: "skill" },
  { gemini: "invoke_agent", claude: "Agent", own: "delegate" },
];

/** What Gemini CLI would call a tool of the built-in agent. */
export function geminiToolName(tool: string): string {
  return GEMINI_TOOLS.find(({ own }) => own === tool)?.gemini ?? tool.replace(/^mcp__(.+?)__/, "mcp_$1_");
}

/** A hook's matcher for the same tools, under the names that `agent` has for them. */
export function matcherFor(agent: "gemini" | "claude", matcher: string): string {
  const namesOf = ({ gemini, claude, own }: (typeof GEMINI_TOOLS)[number]) =>
    agent === "gemini" ? [claude, own] : [gemini];
  const fitting = (source: string) => {
    const pattern = tryParse(() => new RegExp(source, "i")).data;
    return GEMINI_TOOLS.filter((tool) => namesOf(tool).some((name) => pattern?.test(name))).map((tool) => tool[agent]);
  };
  if (matcher === ".*") return matcher;
  const respelled =
    agent === "gemini" ? matcher.replaceAll("__", "_") : matcher.replace(/\bmcp_([\w-]+?)_/g, "mcp__$1__");
  const choices = /^[\w|-]+$/.test(matcher)
    ? respelled.split("|").flatMap((name) => (fitting(`^${name}$`).length > 0 ? fitting(`^${name}$`) : name))
    : [respelled, ...fitting(matcher)];
  return [...new Set(choices)].join("|");
}

/** Gemini CLI loads a subagent only from the top of its folder, and only under such a name. */
export function geminiSubagentName(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, "-")
    .replace(/^_/, "-");
}

const SUBAGENT_FIELDS = "kind name description display_name tools mcp_servers model temperature max_turns timeout_mins";

/** One field that it does not know, or a `tools` in Claude Code's form, makes it refuse the whole subagent. */
export function isGeminiSubagentField(key: string, value: unknown): boolean {
  if (key === "tools") return Array.isArray(value) && value.every((name) => /^[a-z*]/.test(String(name)));
  return SUBAGENT_FIELDS.split(" ").includes(key);
}

/** Why Gemini CLI would not run the file at `place`, in the folder `root`, as a subagent on this machine. */
export function whyNoGeminiSubagent(root: string, place: string, fields: Record<string, unknown>): string | undefined {
  if (posix.dirname(place) !== root) return `Gemini CLI loads no subagent that lies deeper than ${root}`;
  if (posix.basename(place).startsWith("_")) return "Gemini CLI loads no subagent whose file's name starts with _";
  if (fields.kind === "remote") return "a remote agent, which only Gemini CLI calls";
  if (!fields.description || !/^[a-z0-9_-]+$/.test(String(fields.name ?? ""))) {
    return "Gemini CLI needs a description, and a name of lower-case letters, digits, - and _";
  }
  const [unknown] = Object.entries(fields).find(([key, value]) => !isGeminiSubagentField(key, value)) ?? [];
  return unknown && `Gemini CLI refuses its front matter's ${unknown}`;
}
