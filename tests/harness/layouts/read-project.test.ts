import { chmodSync, mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readComponents } from "../../../services/harness/components.ts";
import { MAX_ALWAYS_ON_CHARS, MAX_OWN_HARNESS_BYTES } from "../../../services/harness/limits.ts";
import { placedFiles, pluginFolders } from "../../../services/harness/placement.ts";
import { newProject, refusalOf } from "../../support/project.ts";
import { asText, folderWith, inMemory, SYSTEM, skill } from "../folders.ts";
import { CLAUDE_PROJECT, described, hook, LOGO, placedText, read } from "../projects.ts";

const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
const namesOf = (components) => components.map(({ name }) => name);
const sparesOf = (harness) =>
  [...placedFiles(harness, "claude-code")].flatMap(([place, { isSpare }]) => (isSpare ? [place] : [])).sort();

/** `loaded` arrives byte for byte, and nothing of `others` does. */
async function arrivesWhole(solver, loaded, others = {}) {
  const { harness } = await read(folderWith({ ...loaded, ...others }), { solver });
  for (const kind of [solver, "builtin", "command"]) assert.equal(placedText(harness, kind), asText(inMemory(loaded)));
  return readComponents(harness);
}

test("all that Claude Code loads arrives, and nothing else of the project", async () => {
  const { skills, subagents } = await arrivesWhole("claude-code", CLAUDE_PROJECT, {
    "docs/quoted.md": "Not imported.",
    "secrets/key.json": "{}",
    "src/main.c": "int main;",
    ".gitignore": "build/\n.claude/data\n",
    "src/.gitignore": "/made\n",
    "build/CLAUDE.md": "Ignored.",
    "src/made/CLAUDE.md": "Ignored.",
    "node_modules/x/CLAUDE.md": "Installed.",
    ".claude/worktrees/a/CLAUDE.md": "Another checkout.",
    ".claude/data/session.json": "{}",
  });
  assert.equal(namesOf([...skills, ...subagents]), ["Tax Law", "checker"]);
  assert.equal(skills[0].fields, { description: "Use when: tax is due", "argument-hint": "[file] [currency]" });
  assert.equal([subagents[0].path, subagents[0].fields.tools], ["subagents/team/check.md", "Read, Grep"]);
});

test("all that OpenCode loads arrives", async () => {
  const { skills, subagents } = await arrivesWhole(
    "opencode",
    {
      "AGENTS.md": "Hello.\n",
      "lib/CONTEXT.md": "A library.\n",
      "opencode.jsonc": `{ // mine
        "instructions": ["rules/*.{md,txt}", "https://example.com/a.md"], "skills": { "paths": ["more"] },
        "agent": { "a": { "prompt": "{file:./prompts/a.txt}" } }, "mcp": { "b": { "command": ["sh", "serve.sh"] } } }`,
      "rules/one.md": "One.\n",
      "rules/two.txt": "Two.\n",
      "prompts/a.txt": "A.\n",
      "serve.sh": "cat\n",
      "more/c/SKILL.md": described("name: c\ndescription: C."),
      ".opencode/skill/money/tax/SKILL.md": described("name: vat\ndescription: Tax."),
      ".claude/skills/tax/SKILL.md": described("name: tax\ndescription: Tax."),
      ".opencode/agent/team/check.md": described("description: Checks.\nmode: subagent"),
      ".opencode/agent/lead.md": described("description: Leads.\nmode: primary"),
      ".opencode/command/ship.md": "Ship.\n",
      ".opencode/plugin/notify.ts": "export {};\n",
      ".opencode/tool/sum.ts": "export {};\n",
      ".opencode/context/style.md": "Tabs.\n",
    },
    { "rules/deep/three.md": "Not matched.", ".claude/settings.json": "{}", ".opencode/node_modules/a/b.js": "" },
  );
  assert.equal([namesOf(skills).sort(), namesOf(subagents)], [["c", "tax", "vat"], ["team/check"]]);
});

test("all that Codex loads arrives", async () => {
  const { alwaysOn, skills, subagents } = await arrivesWhole(
    "codex",
    {
      "AGENTS.override.md": "Mine.\n",
      "AGENTS.md": "Ours.\n",
      "lib/TEAM.md": "A library.\n",
      ".codex/config.toml": `project_doc_fallback_filenames = ["TEAM.md"]
        [mcp_servers.a]\ncommand = "uv"\nargs = ["--directory", "servers", "run", "a.py"]\n`,
      "servers/a.py": "pass\n",
      ".codex/rules/git.rules": 'prefix_rule(pattern = ["git"])\n',
      ".codex/hooks.json": JSON.stringify({ hooks: { PreToolUse: hook("sh .codex/hooks/a.sh") } }),
      ".codex/hooks/a.sh": "true\n",
      ".codex/agents/team/a.toml":
        "# Mine\r\ndescription = 'A.'\r\nname = 'checker'\r\ndeveloper_instructions = '''\r\nA.\r\nB.\r\n'''\r\n",
      ".codex/skills/a/SKILL.md": described("description: Use when: asked"),
      ".agents/skills/b/SKILL.md": described("description: B."),
      ".agents/skills/b/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    },
    { "CLAUDE.md": "For another agent.", ".claude/rules/a.md": "Too." },
  );
  assert.equal([alwaysOn[0].text, namesOf(skills), namesOf(subagents)], ["Mine.\n", ["a"], ["checker"]]);
});

test("a plugin and a marketplace's plugins arrive, and Claude Code is told their folders", async () => {
  const plugins = [{ source: "./" }, { source: "./plugins/b", commands: "./extra/go.md" }, { source: { repo: "a/b" } }];
  const files = {
    ".claude-plugin/marketplace.json": JSON.stringify({ plugins }),
    ...skill("tax"),
    "hooks/hooks.json": JSON.stringify({ hooks: { SessionStart: hook('"$CLAUDE_PLUGIN_ROOT/bin/start"') } }),
    "bin/start": "#!/bin/sh\n",
    "plugins/b/skills/tax/SKILL.md": described("description: Another."),
    "plugins/b/agents/check.md": described("description: Checks."),
    "plugins/b/extra/go.md": "Go.\n",
  };
  const { skills, subagents } = await arrivesWhole("claude-code", files, { "README.md": "About." });
  assert.equal([skills.length, subagents.length], [2, 1]);
  for (const inRepository of [false, true]) {
    const { harness, said } = await read(folderWith(files), { inRepository });
    assert.equal([pluginFolders(harness), sparesOf(harness)], [[".", "plugins/b"], ["bin/start"]]);
    assert.match(said, "not fetched");
  }
});

test("modes are kept, and links inside the project are followed", async () => {
  const directory = folderWith({ "AGENTS.md": "Hello.\n", "common/tax/SKILL.md": "Tax.", "common/tax/run": LOGO });
  chmodSync(join(directory, "common/tax/run"), 0o755);
  mkdirSync(join(directory, ".claude"));
  symlinkSync("AGENTS.md", join(directory, "CLAUDE.md"));
  symlinkSync("../common", join(directory, ".claude/skills"));
  symlinkSync("..", join(directory, "common/tax/up"));
  const { harness } = await read(directory, { solver: "claude-code" });
  assert.equal(placedFiles(harness, "claude-code").get(".claude/skills/tax/run"), {
    bytes: LOGO,
    executable: true,
    isSpare: false,
  });
  const placed = placedText(new Map(harness).set("system.md", Buffer.from("Bye.\n")), "claude-code");
  assert.equal([placed["CLAUDE.md"], placed["AGENTS.md"], Object.keys(placed).length], ["Bye.\n", "Bye.\n", 4]);
});

test("ordinary files are spares, and in a repository only the programs of hooks and servers are", async () => {
  const server = { mcpServers: { own: { command: "node", args: ["src/serve.js"] } } };
  const programs = ["scripts/guard.py", "scripts/words.py", "tools/lib/table.js", "tools/rates.js"];
  const directory = folderWith(CLAUDE_PROJECT);
  assert.equal(sparesOf((await read(directory)).harness), ["blocked.txt", "package.json", ...programs]);
  const { harness, said } = await read(directory, { inRepository: true });
  assert.equal(sparesOf(harness), programs);
  assert.match(said, "package.json (each task's commit has its own)");
  assert.ok(harness.has("project/docs/style.md"));
  const described = folderWith({
    "CLAUDE.md": "See @README.md and @docs/CHANGELOG.md",
    "README.md": "Fixed.",
    "docs/CHANGELOG.md": "Fixed.",
  });
  assert.equal([...(await read(described, { inRepository: true })).harness.keys()].sort(), [
    "origin.json",
    "system.md",
  ]);
  const inSource = folderWith({
    ".mcp.json": JSON.stringify(server),
    "src/serve.js": 'require("./fix")',
    "src/fix.js": "",
  });
  assert.equal(sparesOf((await read(inSource, { inRepository: true })).harness), ["src/serve.js"]);
});

test("secrets, grading and what lies outside are never read, and each is named", async () => {
  const outside = folderWith({ "private.md": "SECRET", "tax/SKILL.md": "SECRET" });
  const directory = folderWith({
    "CLAUDE.md": "@.env @tasks.jsonl @alias.md @../up.md @~/mine.md @keys.json @out.md @output/report.md\n",
    ...Object.fromEntries(
      [".env", "tasks.jsonl", "keys.json", "output/report.md", "runs/a/CLAUDE.md", ".claude/skills/a/.env.local"].map(
        (path) => [path, "SECRET"],
      ),
    ),
    ".gitignore": "keys.json\n",
    ".claude/skills/a/SKILL.md": "A.",
    ".claude/settings.json": JSON.stringify({ hooks: { Stop: hook('python3 "$HOME/bin/stop.py"') } }),
  });
  symlinkSync(".env", join(directory, "alias.md"));
  symlinkSync(join(outside, "private.md"), join(directory, "out.md"));
  symlinkSync(join(outside, "tax"), join(directory, ".claude/skills/tax"));
  const offLimits = { grading: [join(directory, "tasks.jsonl")], passedOver: [join(directory, "runs")] };
  const { harness, said } = await read(directory, offLimits);
  assert.not.match(Object.values(asText(harness)).join(), "SECRET");
  const unread = [
    ".env",
    "tasks.jsonl",
    "alias.md",
    "../up.md",
    "~/mine.md",
    "keys.json",
    "out.md",
    "output/report.md",
  ];
  for (const place of [...unread, ".claude/skills/tax", ".claude/skills/a/.env.local", "~/bin/stop.py"]) {
    assert.match(said, `left unread: ${place} (`);
  }
  const among = { grading: [join(directory, ".claude/skills/a/SKILL.md")] };
  assert.match(await refusalOf(read(directory, among)), "which agents must not see");
});

test("a key written into settings is pointed out, and a variable is not", async () => {
  const saidOf = async (API_KEY) =>
    (await read(folderWith({ ".mcp.json": JSON.stringify({ mcpServers: { a: { env: { API_KEY } } } }) }))).said;
  assert.match(await saidOf("made-up-0123456789"), ".mcp.json seems to hold a secret");
  assert.not.match(await saidOf(`\${THE_KEY_OF_THE_SHOP}`), "secret");
});

test("every dropped skill and subagent is named, before all else", async () => {
  const { said } = await read(
    folderWith({
      "CLAUDE.md": Object.keys(many(21, (index) => [`@~/licence-${index}.txt`, ""])).join(" "),
      ...many(22, (index) => [`.claude/skills/group/s${index}/SKILL.md`, described("description: Deep.")]),
      ".claude/agents/nameless.md": described("description: Checks."),
    }),
  );
  const lines = said.split("\n").slice(1);
  assert.is(lines.slice(0, 22).filter((line) => line.includes("skills/group/s")).length, 22);
  assert.match(lines[22], "agents/nameless.md");
  assert.match(lines.at(-1), "1 more");
});

test("a harness past what an edit may add is loaded, and only the overall limit refuses one", async () => {
  const long = "x".repeat(2 * MAX_ALWAYS_ON_CHARS);
  const skills = (folder) =>
    many(250, (index) => [`${folder}/s${index}/SKILL.md`, described(`description: ${"y".repeat(2_000)}`)]);
  const hooks = { PreToolUse: Array.from({ length: 20 }, (_, index) => hook(`echo ${index}`)[0]) };
  const files = { "AGENTS.md": long, ...skills(".agents/skills"), ".codex/hooks.json": JSON.stringify({ hooks }) };
  const components = await arrivesWhole("codex", files);
  assert.equal([components.skills.length, components.hooks.PreToolUse.length], [250, 20]);
  assert.is(
    readComponents((await read(folderWith({ "system.md": long, ...skills("skills") }))).harness).skills.length,
    250,
  );
  const directory = folderWith({ "AGENTS.md": "Hello.", ".agents/huge.bin": "" });
  truncateSync(join(directory, ".agents/huge.bin"), MAX_OWN_HARNESS_BYTES);
  assert.match(await refusalOf(read(directory)), /passes .* at .agents\/huge.bin; move away/);
});

test("a portable harness may hold a skill's other files, and urges no skill that is a person's to call", async () => {
  const own = {
    ...SYSTEM,
    "skills/deploy/SKILL.md": described("description: Use when: asked\ndisable-model-invocation: true"),
    "skills/publish/SKILL.md": described("description: Publishes.\ndisable-model-invocation: yes"),
    "skills/deploy/references/Rates 2024.csv": "\uFEFFa,b\r\n",
    "skills/deploy/logo.png": LOGO,
  };
  const { harness } = await read(folderWith(own));
  assert.equal(harness, inMemory(own));
  assert.equal(readComponents(harness).skills, []);
});

test("a skill that two of OpenCode's folders share by a link is one skill", async () => {
  const directory = folderWith({
    "opencode.json": "{}",
    ".claude/x": "",
    ".agents/skills/a/SKILL.md": described("description: A."),
  });
  symlinkSync("../.agents/skills", join(directory, ".claude/skills"));
  const { harness } = await read(directory, { solver: "opencode" });
  assert.equal(namesOf(readComponents(harness).skills), ["a"]);
  assert.ok(placedFiles(harness, "opencode").has(".agents/skills/a/SKILL.md"));
});

test("front matter and settings that no parser takes still arrive", async () => {
  const { skills } = await arrivesWhole("claude-code", {
    ".claude/settings.json": '{"hooks": [',
    ".mcp.json": "null",
    ".claude/skills/a/SKILL.md": described("description: Loops.\nhooks: &a { command: *a }"),
    ".claude/skills/b/SKILL.md": described(`description: Deep.\nx: ${"[".repeat(20_000)}`),
    ".claude/skills/c/SKILL.md": Buffer.from("# Caf\xe9\n", "latin1"),
  });
  assert.equal(
    skills.map(({ description }) => description),
    ["Loops.", "Deep.", "Caf\uFFFD"],
  );
});

test("a copy of a stored harness reads as itself", async () => {
  const { harness } = await read(folderWith(CLAUDE_PROJECT));
  assert.equal((await read(folderWith(Object.fromEntries(harness)))).harness, harness);
});

test("an edit to any file that the agent loads redoes the rollouts, and no other edit does", async () => {
  const project = await newProject({ files: CLAUDE_PROJECT, settings: { harness: "." } });
  project.write("tasks/tax/a/input/CLAUDE.md", "An input.\n");
  await project.using(async (client) => {
    await client.run();
    const calls = project.agent.calls.length;
    project.write("src/main.c", "int main;\n");
    await client.run();
    assert.is(project.agent.calls.length, calls);
    project.write(".claude/rules/sql.md", "Name no column.\n");
    await client.run();
    assert.is(project.agent.calls.length, 2 * calls);
  });
  const { harness } = await read(folderWith(CLAUDE_PROJECT));
  for (const [place, content] of Object.entries(CLAUDE_PROJECT)) {
    const changed = await read(folderWith({ ...CLAUDE_PROJECT, [place]: `${content} ` }));
    assert.not.equal(asText(changed.harness), asText(harness), place);
  }
  const lessons = Object.keys(project.results({ run: "" })).filter((path) => /library\/.*\/harness\//.test(path));
  assert.ok(lessons.length > 0 && lessons.every((path) => !/origin\.json|project\//.test(path)), lessons.join());
});

test.run();
