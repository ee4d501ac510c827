import { existsSync, lstatSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadBaseHarness } from "../../../services/harness/base-harness.ts";
import { readComponents } from "../../../services/harness/components.ts";
import { detectLayout, LAYOUT_NAMES } from "../../../services/harness/layouts/layouts.ts";
import { planChanges } from "../../../services/harness/layouts/plan-changes.ts";
import { writeChanges } from "../../../services/harness/layouts/write-changes.ts";
import { newProject, refusalOf } from "../../support/project.ts";
import { filesIn } from "../../support/scripted-agent.ts";
import { asText, folderWith, hooksFile, inMemory, RULES, skill } from "../folders.ts";

const command = (command) => ({ type: "command", command });
const FULL = {
  "system.md": "Be exact",
  "guardrails.md": "Use the tax skill.\n",
  "memory.md": "Café costs $& more.\n\n",
  "tools.md": "Run harness/skills/tax/scripts/sum.sh.\n",
  ...skill("tax"),
  "skills/tax/scripts/sum.sh": "#!/bin/sh\ntrue\n",
  "subagents/checker.md": '---\ndescription: "Checks: sums"\n---\nSay """no""" to C:\\new.\nEnd with "ok"\n',
  "scripts/guard.sh": "#!/bin/sh\necho refused >&2\nexit 2\n",
  ...hooksFile({ matcher: "Bash", hooks: [command("harness/scripts/guard.sh")] }),
};
const SETTINGS = `{\n\t"id": 12345678901234567890, "permissions": {"deny": ["Read(.env)"]},\n\t"hooks": ${JSON.stringify(
  {
    Stop: [{ hooks: [command("say done")] }],
    PreToolUse: [
      {
        matcher: "Bash",
        hooks: [command('"$CLAUDE_PROJECT_DIR"/.claude/hooks/lint.sh'), { type: "prompt", prompt: "Safe?" }],
      },
    ],
  },
)}\n}\n`;
const CLAUDE = {
  "CLAUDE.md": "\uFEFF# Shop\r\nBuild with ./scripts/build.sh.\r\nSee @docs/style.md\nBe brief.\r\n",
  ".claude/settings.json": SETTINGS,
  ".claude/hooks/lint.sh": "true\n",
  ".claude/skills/tax/SKILL.md": "---\nname: tax\ndescription: Tax.\nallowed-tools:\n  - Read\n---\nSteps.\n",
  ".claude/skills/tax/rates.csv": "1,2\n",
  ".claude/commands/ship.md": "Ship.\n",
  "scripts/build.sh": "make\n",
  "src/main.c": "int main;\n",
};
const TOML =
  "# mine\nname = 'a'\ndescription = 'Checks.'\nmodel = \"small\" # cheap\ndeveloper_instructions = '''\nOld.\n'''\n[env]\nx = 1\n";
const CODEX = { "AGENTS.md": "Hello.", ".codex/agents/a.toml": TOML };

const load = (directory, notice = undefined) => loadBaseHarness(directory, RULES, { notice });
const edited = (base, edits) =>
  inMemory(Object.fromEntries(Object.entries({ ...asText(base), ...edits }).filter(([, text]) => text !== null)));
async function apply(directory, base, adopted, layout = undefined) {
  const plan = await planChanges(directory, layout ?? (await detectLayout(directory)), base, adopted);
  await writeChanges(directory, plan.changes);
  return plan;
}

for (const name of LAYOUT_NAMES) {
  test(`${name}: all eight components read back, and applying again changes nothing`, async () => {
    const [directory, base, adopted] = [folderWith({}), inMemory({ "system.md": "Old.\n" }), inMemory(FULL)];
    await apply(directory, base, adopted, name);
    assert.is(await detectLayout(directory), name);
    const read = await load(directory);
    const partsOf = ({ alwaysOn, skills, subagents, scripts, hooks }) => ({
      words: alwaysOn.flatMap(({ text }) => text.replace(/\S+(?=\/skills)/, "harness").match(/\S+/g)),
      described: [...skills, ...subagents].map(({ name, description, body }) => [name, description, body]),
      scripts,
      hooks: hooks.PreToolUse.map(({ matcher, command }) => [
        matcher.replace("run_shell_command", "Bash"),
        command.replace('"$CLAUDE_PROJECT_DIR"/', ""),
      ]),
    });
    assert.equal(partsOf(readComponents(read)), partsOf(readComponents(adopted)));
    assert.ok(
      existsSync(
        join(directory, /Run (\S+)\./.exec(Object.values(asText(read)).join(""))[1].replace(/^harness\//, "")),
      ),
    );
    assert.equal((await apply(directory, base, adopted)).changes, []);
    assert.equal((await apply(directory, read, read)).changes, []);
  });
}

test("an edit of any kind of file changes its own line, and no other byte", async () => {
  const directory = folderWith(CLAUDE);
  const base = await load(directory);
  assert.equal((await apply(directory, base, base)).changes, []);
  const expected = { ...CLAUDE };
  const edits = {};
  for (const [path, place, from, to] of [
    ["system.md", "CLAUDE.md", "brief", "exact"],
    ["hooks.json", ".claude/settings.json", "lint.sh", "lint.sh --all"],
    ["skills/tax/SKILL.md", ".claude/skills/tax/SKILL.md", "Steps", "Better"],
    ["skills/tax/rates.csv", ".claude/skills/tax/rates.csv", "2", "3"],
    ["project/.claude/commands/ship.md", ".claude/commands/ship.md", "Ship", "Test, then ship"],
    ["project/.claude/hooks/lint.sh", ".claude/hooks/lint.sh", "true", "false"],
  ]) {
    edits[path] = asText(base)[path].replace(from, to);
    expected[place] = CLAUDE[place].replace(from, to);
  }
  assert.equal((await apply(directory, base, edited(base, edits))).kept, []);
  assert.equal(filesIn(directory), expected);
});

test("a new hook is added after the user's, and a removed one takes nothing with it", async () => {
  const stop = { Stop: [{ hooks: [command("say done")] }] };
  const [own, added] = ["Bash", "Edit"].map((matcher) => ({ matcher, hooks: [command(`echo ${matcher}`)] }));
  const settings = (...PreToolUse) => `${JSON.stringify({ hooks: { PreToolUse, ...stop }, model: "x" }, null, 4)}\n`;
  const directory = folderWith({ ".claude/settings.json": settings(own) });
  for (const groups of [[own, added], [added], [], [own]]) {
    const base = await load(directory);
    await apply(directory, base, edited(base, { "hooks.json": JSON.stringify({ PreToolUse: groups }) }));
    assert.is(filesIn(directory)[".claude/settings.json"], settings(...groups));
  }
});

test("a harness that release 1 read from a project is still applied to it", async () => {
  const directory = folderWith(CLAUDE);
  const lint = { matcher: "Bash", hooks: [command("harness/scripts/lint.sh")] };
  const base = inMemory({
    "system.md": "# Shop\nBuild with project/scripts/build.sh.\nSee @docs/style.md\nBe brief.\n",
    "guardrails.md": "- Use the `tax` skill whenever its description fits.\n",
    "skills/tax/SKILL.md": CLAUDE[".claude/skills/tax/SKILL.md"],
    "scripts/lint.sh": "true\n",
    ...hooksFile(lint),
  });
  assert.equal((await apply(directory, base, base)).changes, []);
  const added = { matcher: "Edit", hooks: [command("sh harness/scripts/lint.sh")] };
  const adopted = edited(base, {
    "system.md": asText(base)["system.md"].replace("brief", "exact"),
    "skills/tax/SKILL.md": "---\nname: tax\ndescription: Tax.\n---\nBetter.\n",
    "scripts/lint.sh": "false\n",
    "hooks.json": JSON.stringify({ PreToolUse: [lint, added] }),
  });
  await apply(directory, base, adopted);
  const entry = JSON.stringify({ ...added, hooks: [command('sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/lint.sh')] });
  assert.equal(filesIn(directory), {
    ...CLAUDE,
    "CLAUDE.md": CLAUDE["CLAUDE.md"].replace("brief", "exact"),
    ".claude/skills/tax/SKILL.md": CLAUDE[".claude/skills/tax/SKILL.md"].replace("Steps", "Better"),
    ".claude/hooks/lint.sh": "false\n",
    ".claude/settings.json": SETTINGS.replace('"Safe?"}]}', () => `"Safe?"}]},${entry}`),
  });
});

test("notes for one task, trigger lines and markers are not written", async () => {
  for (const memory of [
    "Use cents.\n\n## This task only\n\n- The bug is on line 142.\n\n### Sheets\nThe second.\n",
    "## This task only\nThe bug is on line 142.\n\n## This task only (2)\nAnd 143.\n# Use cents.\n",
    "This task only: the bug is on line 142,\nnear the end.\n\nUse cents.\n",
    "- **This task only:** the bug is\n  on line 142.\n- Use cents.\n",
    "Use cents.\n\n**This task only**\n\n- Line 142.\n- Line 143.\n",
    "- Use cents.\n- The bug is on line 142 (this task only).\n",
  ]) {
    const directory = folderWith({ "CLAUDE.md": "# Shop\n" });
    const base = await load(directory);
    const guardrails = "- Use the `tax` skill whenever its description fits.\n";
    await apply(directory, base, edited(base, { "memory.md": memory, "guardrails.md": guardrails, ...skill("tax") }));
    assert.match(filesIn(directory)["CLAUDE.md"], /^# Shop\n\n[-# ]*Use cents\.\n$/);
    assert.ok(filesIn(directory)[".claude/skills/tax/SKILL.md"]);
  }
});

test("a note for one task that is all the edit changes nothing, and the user's own such text stays", async () => {
  const text = "# Shop\n\n## This task only\nAsk first.\n";
  const directory = folderWith({ "AGENTS.md": text });
  const base = await load(directory);
  const adopted = edited(base, { "system.md": `${text}Line 142.\n`, "memory.md": "This task only: line 143.\n" });
  assert.equal((await apply(directory, base, adopted)).changes, []);
});

test("a portable folder gains no trigger line", async () => {
  const own = { "system.md": "One.\n", ...skill("tax") };
  const directory = folderWith(own);
  const base = await load(directory);
  await apply(directory, base, edited(base, { "guardrails.md": `${asText(base)["guardrails.md"]}Check.\n` }));
  assert.equal(filesIn(directory), { ...own, "guardrails.md": "Check.\n" });
});

test("a file deleted since the run stays deleted, and an empty folder gets every file", async () => {
  const logo = Buffer.from([0x89, 0, 0xff]);
  const [directory, empty] = [folderWith({ ...CLAUDE, ".claude/skills/tax/logo.png": logo }), folderWith({})];
  const base = await load(directory);
  rmSync(join(directory, ".claude/commands/ship.md"));
  assert.equal((await apply(directory, base, base)).changes, []);
  assert.match((await apply(empty, base, base, "claude-code")).diff, "Binary files differ: 0 bytes before, 3 after");
  assert.equal(await load(empty), base);
});

test("a Codex subagent keeps its comments, quotes and other keys", async () => {
  const directory = folderWith(CODEX);
  const base = await load(directory);
  await apply(
    directory,
    base,
    edited(base, { "subagents/a.md": asText(base)["subagents/a.md"].replace("Old", "New") }),
  );
  assert.is(filesIn(directory)[".codex/agents/a.toml"], TOML.replace("Old", "New"));
});

test("nor does a harness of release 1, which never read them, remove them", async () => {
  const directory = folderWith(CODEX);
  const subagent = (body) => ({ "subagents/a.md": `---\nname: a\ndescription: Checks.\n---\n${body}\n` });
  const base = inMemory({ "system.md": "Hello.", ...subagent("Old.") });
  assert.equal((await apply(directory, base, edited(base, { "subagents/a.md": null }))).kept, [".codex/agents/a.toml"]);
  await apply(directory, base, edited(base, subagent("New.")));
  assert.is(filesIn(directory)[".codex/agents/a.toml"], TOML.replace("Old", "New"));
});

test("edits made since the run are kept, and a clash writes nothing", async () => {
  const directory = folderWith({ "system.md": "One.\n", "scripts/a.sh": "a\n", "scripts/b.sh": "b\n" });
  const base = await load(directory);
  for (const path of ["system.md", "scripts/a.sh", "scripts/b.sh"]) writeFileSync(join(directory, path), "Mine.\n");
  const adopted = edited(base, { "system.md": "Two.\n", "scripts/a.sh": null });
  const clash = edited(adopted, { "scripts/b.sh": "c\n" });
  assert.match(await refusalOf(apply(directory, base, clash)), "b.sh: holds text that the run never read");
  for (const _time of [1, 2]) {
    await apply(directory, base, adopted);
    assert.equal(filesIn(directory), {
      "system.md": "Mine.\nTwo.\n",
      "scripts/a.sh": "Mine.\n",
      "scripts/b.sh": "Mine.\n",
    });
  }
});

test("a marked section is read as its own text, and edited where it stands", async () => {
  const text = "Above.\r\n\r\n<!-- harness2: memory.md -->\r\nCents.\r\n\r\n<!-- harness2: end -->\r\nBelow.\r\n";
  const read = await load(folderWith({ "AGENTS.md": text }));
  assert.equal([asText(read)["system.md"], asText(read)["memory.md"]], ["Above.\n\nBelow.\n", "Cents.\n\n"]);
  const ofRelease1 = inMemory({ "system.md": "Above.\n\nBelow.\n", "memory.md": "Cents.\n" });
  for (const base of [read, ofRelease1]) {
    const directory = folderWith({ "AGENTS.md": text });
    await apply(directory, base, edited(base, { "system.md": "Top.\nAbove.\n\nUnder.\n", "memory.md": "Euros.\n" }));
    assert.is(filesIn(directory)["AGENTS.md"], `Top.\r\n${text.replace("Cents", "Euros").replace("Below", "Under")}`);
  }
});

test("a file saved while the question waits stops the write", async () => {
  const directory = folderWith(CODEX);
  const base = await load(directory);
  const { changes } = await planChanges(directory, "codex", base, edited(base, { "memory.md": "x\n" }));
  writeFileSync(join(directory, "AGENTS.md"), "Mine.");
  assert.match(await refusalOf(writeChanges(directory, changes)), "changed after the diff");
  assert.is(filesIn(directory)["AGENTS.md"], "Mine.");
});

test("linked instructions stay linked, and no other link is written through", async () => {
  const [directory, shared] = [folderWith({ "AGENTS.md": "Hello.\n" }), folderWith({})];
  symlinkSync("AGENTS.md", join(directory, "CLAUDE.md"));
  mkdirSync(join(directory, ".claude"));
  symlinkSync(shared, join(directory, ".claude/skills"));
  const base = await load(directory);
  assert.match(
    await refusalOf(apply(directory, base, edited(base, skill("tax")))),
    "skills: is a link that leaves the project",
  );
  await apply(directory, base, edited(base, { "system.md": "Bye.\n" }));
  assert.ok(lstatSync(join(directory, "CLAUDE.md")).isSymbolicLink());
  assert.equal([filesIn(directory)["AGENTS.md"], filesIn(shared)], ["Bye.\n", {}]);
});

test("the OpenCode plugin runs the applied hooks", async () => {
  const directory = folderWith({});
  await apply(directory, new Map(), inMemory(FULL), "opencode");
  assert.ok(statSync(join(directory, "harness/scripts/guard.sh")).mode & 0o100);
  const plugin = join(directory, ".opencode/plugins/harness2-hooks");
  renameSync(`${plugin}.js`, `${plugin}.mjs`);
  const before = (await (await import(`${plugin}.mjs`)).Harness2Hooks())["tool.execute.before"];
  await before({ tool: "read" }, { args: {} });
  assert.is(await before({ tool: "bash" }, { args: {} }).catch((error) => error.message), "refused\n");
});

test("a run reads a project, and apply shows the diff and writes only when told", async () => {
  const files = Object.fromEntries(Object.entries(CLAUDE).map(([path, text]) => [`shop/${path}`, text]));
  const project = await newProject({ files, settings: { harness: "shop" } });
  await project.using(async (client) => {
    await client.run();
    const unasked = await project.cli(["apply", "a", "--to", "shop"]);
    assert.match(unasked.stdout, /^\+.* noted /m);
    assert.match(unasked.stderr, "pass --yes");
    assert.is((await client.apply("a", { to: "shop", confirm: () => false })).written, false);
    assert.equal(filesIn(project.path("shop")), CLAUDE);
    for (const [options, message] of [
      [{ layout: "claude" }, "codex, claude-code"],
      [{ mode: "sequential" }, "adopted no harness"],
      [{ to: "agent.sh" }, "is not a folder"],
      [{ to: "" }, "pass --to"],
    ]) {
      assert.match(await refusalOf(client.apply("a", { to: "shop", confirm: () => true, ...options })), message);
    }
    const { stdout } = await project.cli(["apply", "tax/a", "--to", "shop", "--yes", "--json"]);
    assert.equal(JSON.parse(stdout).changed, ["CLAUDE.md"]);
    assert.match(filesIn(project.path("shop"))["CLAUDE.md"], " noted ");
  });
});

test.run();
