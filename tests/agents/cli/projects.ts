// For each CLI, a project with every kind of harness file, and a conversation that brings each of them into play.
import { CLIS } from "./clis.ts";

export const described = (name, mark, more = "") =>
  `---\nname: ${name}\ndescription: Use ${mark}_CUE here.\n${more}---\n${mark}_BODY\n`;

export const MCP_SERVER = `
import { createInterface } from "node:readline";
const tools = [{ name: "lookup", description: "MCP_CUE", inputSchema: { type: "object", properties: {} } }];
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "books", version: "1" } },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "MCP_ANSWER" }] },
  };
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
`;

/** Blocks one command, sends the first answer back, and otherwise tells the model which event it was. */
export const HOOK = `#!/bin/sh
call=$(cat)
case "$1 $call" in
  PreToolUse*forbidden*) echo HOOK_BLOCKED >&2; exit 2 ;;
  Stop*'"stop_hook_active":false'*) echo HOOK_Stop >&2; exit 2 ;;
  Stop*) exit 0 ;;
esac
echo '{"hookSpecificOutput": {"hookEventName": "'$1'", "additionalContext": "HOOK_'$1'"}}'
`;
const EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "Stop"];
const HOOK_MARKS = ["HOOK_BLOCKED", ...EVENTS.map((event) => `HOOK_${event}`)];
export const hooksOf = (script, events = EVENTS) =>
  Object.fromEntries(events.map((event) => [event, [{ hooks: [{ type: "command", command: `${script} ${event}` }] }]]));

const skillIn = (folder) => ({
  [`${folder}/totals/SKILL.md`]: described("totals", "SKILL"),
  [`${folder}/totals/references/signs.md`]: "REFERENCE_MARK\n",
  [`${folder}/totals/scripts/lib/add.sh`]: "#!/bin/sh\necho SKILL_SCRIPT_MARK\n",
});
const useSkillIn = (folder) => `cat ${folder}/totals/references/signs.md; ${folder}/totals/scripts/lib/add.sh`;
const SKILL_MARKS = ["SKILL_CUE", "SKILL_BODY", "REFERENCE_MARK", "SKILL_SCRIPT_MARK"];
const COMMON_MARKS = [
  ...SKILL_MARKS,
  "TOP_MARK",
  "SUBAGENT_CUE",
  "SUBAGENT_BODY",
  "MCP_CUE",
  "MCP_ANSWER",
  "ASKED_MARK",
];

export const SOURCE = { "src/sum.js": "export const sum = (a, b) => a - b;\n" };
export const SUBAGENT_TASK = "Check the total.";

const claude = CLIS["claude-code"];
const { codex, opencode } = CLIS;

/** `files` are the harness. The model must come to see each of `marks`, and no text that holds UNSEEN. */
export const PROJECTS = {
  "claude-code": {
    files: {
      "CLAUDE.md": "TOP_MARK\n\nSee @docs/style.md\n",
      "CLAUDE.local.md": "LOCAL_MARK\n",
      "docs/style.md": "IMPORT_MARK and @more.md\n",
      "docs/more.md": "SECOND_IMPORT_MARK\n",
      "src/CLAUDE.md": "NESTED_MARK\n",
      "src/.claude/skills/near/SKILL.md": described("near", "NESTED_SKILL"),
      ".claude/CLAUDE.md": "INNER_MARK\n",
      ".claude/rules/always.md": "RULE_MARK\n",
      ".claude/rules/code/source.md": '---\npaths: ["src/**"]\n---\nPATH_RULE_MARK\n',
      ...skillIn(".claude/skills"),
      ".claude/skills/manual/SKILL.md": described("manual", "UNSEEN", "disable-model-invocation: true\n"),
      ".claude/agents/team/checker.md": described("checker", "SUBAGENT", "tools: Read, Grep\n"),
      ".claude/commands/ship.md":
        "---\ndescription: COMMAND_CUE\nargument-hint: [file] [currency]\n---\nCOMMAND_BODY\n",
      ".claude/output-styles/terse.md": described("terse", "STYLE", "keep-coding-instructions: true\n"),
      ".claude/hooks/tell.sh": HOOK,
      ".claude/settings.json": JSON.stringify({
        outputStyle: "terse",
        env: { FROM_SETTINGS: "VARIABLE_MARK" },
        permissions: { deny: ["Bash(printf *)"], ask: ["Bash(basename *)"] },
        hooks: hooksOf('"$CLAUDE_PROJECT_DIR"/.claude/hooks/tell.sh'),
      }),
      ".claude/settings.local.json": JSON.stringify({ env: { FROM_LOCAL: "LOCAL_VARIABLE_MARK" } }),
      ".mcp.json": JSON.stringify({ mcpServers: { books: { command: "node", args: ["tools/books.mjs"] } } }),
      "tools/books.mjs": MCP_SERVER,
      ".claude-plugin/plugin.json": JSON.stringify({ name: "kit" }),
      "skills/packed/SKILL.md": described("packed", "PLUGIN_SKILL"),
      "agents/packer.md": described("packer", "PLUGIN_SUBAGENT"),
      "hooks/hooks.json": JSON.stringify({ hooks: hooksOf("echo PLUGIN_HOOK_MARK", ["SessionStart"]) }),
    },
    steps: [
      claude.read("src/sum.js"),
      claude.skill("totals"),
      claude.skill("ship"),
      claude.shell(`${useSkillIn(".claude/skills")}; echo $FROM_SETTINGS $FROM_LOCAL`),
      claude.shell("touch forbidden.txt"),
      claude.shell("printf %s%s UN SEEN"),
      claude.shell("basename ASKEDx_MARK | tr -d x"),
      { tool: "ToolSearch", args: { query: "select:mcp__books__lookup" } },
      { tool: "mcp__books__lookup" },
      { tool: "Agent", args: { ...claude.delegate("checker", SUBAGENT_TASK).args, run_in_background: false } },
    ],
    marks: [
      ...COMMON_MARKS,
      ...HOOK_MARKS,
      ...["LOCAL_MARK", "IMPORT_MARK", "SECOND_IMPORT_MARK", "NESTED_MARK", "NESTED_SKILL_CUE", "INNER_MARK"],
      ...["RULE_MARK", "PATH_RULE_MARK", "COMMAND_CUE", "COMMAND_BODY", "STYLE_BODY"],
      ...["VARIABLE_MARK", "LOCAL_VARIABLE_MARK", "PLUGIN_SKILL_CUE", "PLUGIN_SUBAGENT_CUE", "PLUGIN_HOOK_MARK"],
    ],
  },
  codex: {
    files: {
      "AGENTS.md": "TOP_MARK\n",
      "src/AGENTS.md": "NESTED_MARK\n",
      ...skillIn(".agents/skills"),
      ".agents/skills/manual/SKILL.md": described("manual", "UNSEEN"),
      ".agents/skills/manual/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
      ".codex/skills/older/SKILL.md": described("older", "OLDER_SKILL"),
      ".codex/agents/checker.toml":
        'name = "checker"\ndescription = "SUBAGENT_CUE"\ndeveloper_instructions = "SUBAGENT_BODY"\n',
      ".codex/rules/shell.rules": [
        'prefix_rule(pattern = ["printf"], decision = "forbidden", justification = "RULE_MARK")',
        'prefix_rule(pattern = ["basename"], decision = "prompt")\n',
      ].join("\n"),
      ".codex/hooks/tell.sh": HOOK,
      ".codex/hooks.json": JSON.stringify({
        hooks: hooksOf('"$(git rev-parse --show-toplevel)"/.codex/hooks/tell.sh'),
      }),
      ".codex/config.toml": [
        'developer_instructions = "DEVELOPER_MARK"',
        'model_instructions_file = "../docs/base.md"',
        'shell_environment_policy.set.FROM_SETTINGS = "VARIABLE_MARK"',
        "features.omit_skill_descriptions = false",
        'mcp_servers.books = { command = "node", args = ["tools/books.mjs"], required = true }\n',
      ].join("\n"),
      "docs/base.md": "BASE_MARK\n",
      "tools/books.mjs": MCP_SERVER,
    },
    steps: [
      codex.shell("cat src/AGENTS.md .agents/skills/totals/SKILL.md"),
      codex.shell(`${useSkillIn(".agents/skills")}; echo $FROM_SETTINGS`),
      codex.shell("touch forbidden.txt"),
      codex.shell("printf %s%s UN SEEN"),
      codex.shell("basename ASKEDx_MARK | tr -d x"),
      { tool: "lookup", namespace: "mcp__books" },
      codex.delegate("checker", SUBAGENT_TASK),
      ({ toolResults }) => ({
        tool: "wait_agent",
        namespace: "multi_agent_v1",
        args: { targets: [JSON.parse(toolResults.at(-1)).agent_id] },
      }),
    ],
    marks: [
      ...COMMON_MARKS,
      ...HOOK_MARKS,
      ...["NESTED_MARK", "OLDER_SKILL_CUE", "RULE_MARK", "DEVELOPER_MARK", "BASE_MARK", "VARIABLE_MARK"],
    ],
  },
  opencode: {
    files: {
      "AGENTS.md": "TOP_MARK\n",
      "src/AGENTS.md": "NESTED_MARK\n",
      "docs/rules/style.md": "RULE_MARK\n",
      "docs/helper.txt": "PROMPT_FILE_CUE",
      ...skillIn(".opencode/skills"),
      ".opencode/skill/single/SKILL.md": described("single", "SINGULAR_SKILL"),
      ".claude/skills/borrowed/SKILL.md": described("borrowed", "CLAUDE_SKILL"),
      ".agents/skills/shared/SKILL.md": described("shared", "AGENTS_SKILL"),
      ".opencode/agent/checker.md": described("checker", "SUBAGENT", "mode: subagent\ntools:\n  bash: false\n"),
      ".opencode/commands/ship.md": "---\ndescription: Ships.\n---\nShip it.\n",
      // It cannot be installed, which must neither hold up the call nor break the tool.
      ".opencode/package.json": JSON.stringify({ dependencies: { "left-pad": "1.3.0" } }),
      ".opencode/tools/count.ts": `import { tool } from "@opencode-ai/plugin";
export default tool({ description: "TOOL_CUE", args: { word: tool.schema.string().describe("ARGUMENT_CUE") }, execute: async ({ word }) => word + "_ANSWER" });
`,
      ".opencode/plugins/tell.js": `export const Tell = async () => ({
  "tool.execute.before": async (_, { args }) => { if (args.command?.includes("forbidden")) throw new Error("HOOK_BLOCKED"); },
  "tool.execute.after": async (_, result) => { result.output += " HOOK_AFTER"; },
  "shell.env": async (_, { env }) => { env.FROM_PLUGIN = "VARIABLE_MARK"; },
  "experimental.chat.system.transform": async (_, { system }) => { system.push("HOOK_SYSTEM"); },
});
`,
      "opencode.json": JSON.stringify({
        $schema: "https://opencode.ai/config.json",
        instructions: ["docs/rules/*.md"],
        permission: { bash: { "printf *": "deny", "basename *": "ask" } },
        agent: { helper: { mode: "subagent", description: "{file:docs/helper.txt}" } },
        mcp: { books: { type: "local", command: ["node", "tools/books.mjs"] } },
      }),
      "tools/books.mjs": MCP_SERVER,
    },
    steps: [
      opencode.read("src/sum.js"),
      opencode.skill("totals"),
      opencode.shell(`${useSkillIn(".opencode/skills")}; echo $FROM_PLUGIN`),
      opencode.shell("touch forbidden.txt"),
      opencode.shell("printf %s%s UN SEEN"),
      opencode.shell("basename ASKEDx_MARK | tr -d x"),
      { tool: "books_lookup" },
      { tool: "count", args: { word: "TOOL" } },
      opencode.delegate("checker", SUBAGENT_TASK),
    ],
    marks: [
      ...COMMON_MARKS,
      ...["NESTED_MARK", "RULE_MARK", "PROMPT_FILE_CUE", "SINGULAR_SKILL_CUE", "CLAUDE_SKILL_CUE", "AGENTS_SKILL_CUE"],
      ...["TOOL_CUE", "ARGUMENT_CUE", "TOOL_ANSWER", "VARIABLE_MARK"],
      ...["HOOK_BLOCKED", "HOOK_AFTER", "HOOK_SYSTEM"],
    ],
  },
};

const isSubagent = ({ raw }) => raw.includes("SUBAGENT_BODY");

/** Plays the steps and then ends. A step may be made from the request. */
export function playing(steps) {
  return (request) => {
    if (isSubagent(request)) return { text: "It adds up." };
    const step = steps[request.toolResults.length] ?? { text: "Done." };
    return typeof step === "function" ? step(request) : step;
  };
}
