// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings name variables in this way
import { test } from "uvu";
import * as assert from "uvu/assert";
import { untakenParts } from "../../../services/agents/untaken.ts";
import { admit } from "../../../services/harness/admission.ts";
import { detectLayout } from "../../../services/harness/layouts/layouts.ts";
import { planChanges } from "../../../services/harness/layouts/plan-changes.ts";
import { writeChanges } from "../../../services/harness/layouts/write-changes.ts";
import { readLoaded } from "../../../services/harness/loaded/read-loaded.ts";
import { harnessMatcher } from "../../../services/harness/placement.ts";
import { useTools } from "../../agents/builtin-calls.ts";
import { hooksOf, marksIn, under } from "../../agents/project-calls.ts";
import { filesIn } from "../../support/scripted-agent.ts";
import { assertProblems, asText, folderWith, inMemory, RULES } from "../folders.ts";
import { CLAUDE_PROJECT, described, hook, placedText, read } from "../projects.ts";

const SETTINGS_PATH = ".gemini/settings.json";
const SETTINGS = `{
  // Ours.
  "context": { "fileName": ["TEAM.md"] },
  "tools": { "exclude": ["run_shell_command(git push)"], "sandbox": true },
  "skills": { "disabled": ["old"] },
  "hooksConfig": { "disabled": ["off"] },
  "mcp": { "excluded": ["gone"] },
  "mcpServers": {
    "rates": { "command": "node", "args": ["tools/rates.js"], "env": { "KEY": "$RATES_KEY" }, "includeTools": ["get"] },
    "wiki": { "httpUrl": "https://wiki.example.com/mcp" },
    "gone": { "command": "gone" }
  },
  "hooks": {
    "BeforeTool": [
      { "matcher": "write_file|replace", "sequential": true, "hooks": [
        { "name": "guard", "type": "command", "command": "sh $GEMINI_PROJECT_DIR/scripts/guard.sh", "timeout": 5000 },
        // Too slow, for now.
        { "name": "off", "type": "command", "command": "sleep 9" }
      ] }
    ],
    "BeforeModel": [{ "hooks": [{ "type": "command", "command": "true" }] }]
  }
}
`.replaceAll("\n", "\r\n");
const PROJECT = {
  "GEMINI.md": "\uFEFF# Shop\r\nMAIN_MARK\r\n@./docs/style.md\r\n",
  "TEAM.md": "TEAM_MARK\n",
  "docs/style.md": "STYLE_MARK\n",
  "src/GEMINI.md": "NESTED_MARK\n",
  "src/TEAM.md": "BESIDE_MARK\n",
  ".geminiignore": "secrets/\n",
  [SETTINGS_PATH]: SETTINGS,
  ".gemini/skills/tax/SKILL.md": described("name: tax\ndescription: Tax."),
  ".agents/skills/old/SKILL.md": described("name: old\ndescription: Old."),
  ".gemini/skills/a/deep/SKILL.md": described("name: deep\ndescription: Deep."),
  ".gemini/agents/check.md": described("name: check\ndescription: Checks.\ntools: [read_file]"),
  ".gemini/agents/odd.md": described("name: odd\ndescription: Odd.\ncolor: red"),
  ".gemini/commands/git/ship.toml": 'prompt = "Follow @{docs/ship.md}: !{sh scripts/state.sh}"\n',
  "docs/ship.md": "Tag it.\n",
  "scripts/state.sh": "git status\n",
  "scripts/guard.sh": "exit 2\n",
  "tools/rates.js": "\n",
};
const baseOf = async () => (await read(folderWith(PROJECT))).harness;
const edit = (base, edits) => admit(folderWith({ ...asText(base), ...edits }), RULES, base, { start: base });

test("a project is read whole and placed byte for byte, and what Gemini CLI would not load is named", async () => {
  const { harness, said } = await read(folderWith({ ...PROJECT, ".gemini/oauth_creds.json": "{}", "src/a.c": "" }));
  assert.equal(placedText(harness, "gemini"), PROJECT);
  assert.match(said, /in the gemini layout/);
  for (const reason of [/skills\/a\/deep \(.*deeper/, /odd\.md \(.*color/, /oauth_creds\.json \(may hold secrets/])
    assert.match(said, reason);
  const { servers, skills, subagents } = readLoaded(harness);
  assert.equal(
    servers.map(({ name, url, variables, onlyTools }) => [name, url, variables, onlyTools]),
    [
      ["rates", undefined, { KEY: "${RATES_KEY}" }, ["get"]],
      ["wiki", "https://wiki.example.com/mcp", {}, undefined],
    ],
  );
  assert.equal([skills.map(({ name }) => name), subagents[0].rules.map(({ tool }) => tool)], [["tax"], ["*", "read"]]);
});

test("beside another agent's files, Gemini CLI's change nothing unless they are asked for", async () => {
  for (const name of ["CLAUDE.md", "AGENTS.md"]) {
    const own = { [name]: "See GEMINI.md and .gemini/settings.json.\n" };
    const { ".agents/skills/old/SKILL.md": _shared, ...gemini } = PROJECT;
    const both = folderWith({ ...gemini, ...own });
    assert.equal((await read(both)).harness, (await read(folderWith(own))).harness);
    assert.is(await detectLayout(both, "gemini"), "gemini");
  }
  assert.equal(
    [[], ["GEMINI.md"]].map((placed) => harnessMatcher([], placed)(".gemini/x")),
    [false, true],
  );
});

test("rights are carried, and apply writes an edit of the hooks among the comments", async () => {
  const directory = folderWith(PROJECT);
  const { harness: base } = await read(directory);
  const rights = { [`project/${SETTINGS_PATH}`]: "{}", "project/.geminiignore": "\n" };
  assertProblems((await edit(base, rights)).problems, /settings\.json: holds/, /geminiignore: holds/);
  const unloadable = asText(base)["subagents/check.md"].replace("\ntools", "\nwhen_to_use: Always.\ntools");
  assertProblems((await edit(base, { "subagents/check.md": unloadable })).problems, /refuses .* when_to_use/);

  const hooks = JSON.parse(asText(base)["hooks.json"].replace('"timeout": 5', '"timeout": 7')).hooks;
  const { files, problems } = await edit(base, {
    "hooks.json": JSON.stringify({ hooks: { ...hooks, PostToolUse: hook("echo ran") } }),
    "project/lib/AGENTS.md": "New.\n",
    "subagents/team/sum.md": described("description: Sums.\nlicense: MIT"),
  });
  assert.equal(problems, []);
  await writeChanges(directory, (await planChanges(directory, "gemini", base, files)).changes);
  const { [SETTINGS_PATH]: settings, ...others } = asText(inMemory(filesIn(directory)));
  const { [SETTINGS_PATH]: _before, ...unchanged } = PROJECT;
  assert.equal(others, {
    ...unchanged,
    "lib/GEMINI.md": "New.\n",
    ".gemini/agents/team-sum.md": described("description: Sums.\nname: team-sum"),
  });
  const added = /,\s+"AfterTool": \[[\s\S]*"matcher": "run_shell_command"[\s\S]*"echo ran"[\s}\]]*\]/;
  assert.is(settings.replace(added, ""), SETTINGS.replace("5000", "7000"));

  const without = new Map([...base].filter(([path]) => path !== "hooks.json"));
  assert.match(placedText(without, "gemini")[SETTINGS_PATH], /\[\s+\/\/ Too slow, for now\.\r\n\s+\{ "name": "off"/);
});

test("it is translated for other CLIs and from them, and what is lost is named", async () => {
  const base = await baseOf();
  const forClaude = placedText(base, "claude-code");
  assert.equal(marksIn(forClaude["CLAUDE.md"]), ["MAIN_MARK", "TEAM_MARK", "STYLE_MARK"]);
  assert.equal(marksIn(forClaude["src/CLAUDE.md"]), ["NESTED_MARK", "BESIDE_MARK"]);
  assert.equal(
    Object.keys(forClaude)
      .filter((place) => /claude/i.test(place))
      .sort(),
    [".claude/agents/check.md", ".claude/settings.json", ".claude/skills/tax/SKILL.md", "CLAUDE.md", "src/CLAUDE.md"],
  );
  const [{ matcher, hooks }, ...more] = JSON.parse(forClaude[".claude/settings.json"]).hooks.PreToolUse;
  assert.equal([matcher, hooks[0].timeout, more], ["Write|Edit", 5, []]);
  assert.match(hooks[0].command, /^export GEMINI_PROJECT_DIR=/);

  const forGemini = placedText((await read(folderWith(CLAUDE_PROJECT))).harness, "gemini");
  for (const place of [
    "GEMINI.md",
    "src/api/GEMINI.md",
    ".gemini/agents/checker.md",
    ".gemini/skills/Tax Law/SKILL.md",
  ])
    assert.ok(forGemini[place], place);
  assert.is(JSON.parse(forGemini[SETTINGS_PATH]).hooks.BeforeTool[0].matcher, "run_shell_command");

  const lost = (kind) => untakenParts(base, { kind, env: [], sandbox: "none" })[0];
  assert.match(lost("builtin"), /hooks BeforeModel; .* wiki \(remote\); in \S+ tools\.sandbox; what is in .*commands/);
  assert.match(lost("codex"), /rates, wiki.*tools\.exclude.*form of a hook's input.*tools of check/);
});

test("the built-in solver gets its instructions and rules, and speaks to its hooks as Gemini CLI does", async () => {
  const print = (json) => `echo '${JSON.stringify(json)}'`;
  const hooks = hooksOf({
    BeforeTool: [
      { matcher: "^write_", command: `cat > "$GEMINI_PROJECT_DIR/told"; ${print({ decision: "deny", reason: "NO" })}` },
      { matcher: "read_file", command: print({ hookSpecificOutput: { tool_input: { file_path: "src/a.c" } } }) },
    ],
  });
  const settings = { context: { fileName: "TEAM.md" }, tools: { exclude: ["ShellTool(git push)"] }, hooks };
  const { uses, requests } = await useTools(
    [
      ["write", { path: "a.txt", content: "x" }],
      ["read", { path: "other.c" }],
      ["bash", { command: "git push origin" }],
      ["bash", { command: "cat told" }],
    ],
    under(
      { ...PROJECT, [SETTINGS_PATH]: JSON.stringify(settings) },
      { layout: "gemini", source: { "src/a.c": "C_MARK" } },
    ),
  );
  assert.equal(marksIn(JSON.stringify(requests[0])).slice(0, 3), ["MAIN_MARK", "STYLE_MARK", "TEAM_MARK"]);
  assert.is(uses[0].output, "A hook blocked this call. NO");
  assert.equal(marksIn(uses[1].output), ["C_MARK", "NESTED_MARK", "BESIDE_MARK"]);
  assert.match(uses[2].output, /The harness denies this/);
  assert.match(uses[3].output, /"hook_event_name":"BeforeTool","tool_name":"write_file".*"file_path"/);
});

test.run();
