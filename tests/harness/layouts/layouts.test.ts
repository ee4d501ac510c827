import { lstatSync, mkdirSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadBaseHarness } from "../../../services/harness/base-harness.ts";
import { readComponents } from "../../../services/harness/components.ts";
import { detectLayout, LAYOUT_NAMES, LAYOUTS } from "../../../services/harness/layouts/layouts.ts";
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

const load = (directory, notice = undefined) => loadBaseHarness(directory, RULES, notice);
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
    await apply(directory, base, adopted, LAYOUTS[name]);
    assert.is((await detectLayout(directory)).name, name);
    const read = await load(directory);
    assert.equal(readComponents(read), readComponents(adopted));
    assert.equal((await apply(directory, base, adopted)).changes, []);
    assert.equal((await apply(directory, read, read)).changes, []);
    await apply(directory, read, base);
    assert.equal(asText(await load(directory)), asText(base));
  });
}

test("a real project is read, says what was not, and is left byte for byte by an unchanged harness", async () => {
  const [directory, notices] = [folderWith(CLAUDE), []];
  const base = await load(directory, (line) => notices.push(line));
  assert.is(asText(base)["system.md"], "# Shop\nBuild with project/scripts/build.sh.\nSee @docs/style.md\nBe brief.\n");
  assert.is(readComponents(base).hooks.PreToolUse[0].command, "harness/scripts/lint.sh");
  for (const unread of ["rates.csv", "commands", "permissions", "hooks.Stop", "PreToolUse[0]", "@docs/style.md"]) {
    assert.match(notices.join("\n"), unread);
  }
  await apply(directory, base, base);
  assert.equal(filesIn(directory), CLAUDE);
});

test("other keys, front matter, line ends and unread files outlast a changed harness", async () => {
  const directory = folderWith(CLAUDE);
  const base = await load(directory);
  const system = asText(base)["system.md"].replace("brief", "exact");
  const hooks = hooksFile({ matcher: "Edit", hooks: [command("sh harness/scripts/lint.sh")] });
  const adopted = edited(base, { "system.md": system, ...skill("tax", "Better.\n"), ...hooks });
  await apply(directory, base, adopted);
  const files = filesIn(directory);
  assert.is(files["CLAUDE.md"], CLAUDE["CLAUDE.md"].replace("brief", "exact"));
  assert.match(files[".claude/skills/tax/SKILL.md"], "allowed-tools:\n  - Read\n---\nBetter.");
  for (const text of [SETTINGS.split('"hooks"')[0], "say done", "Safe?", "sh .claude/hooks/lint.sh"]) {
    assert.match(files[".claude/settings.json"], text);
  }
  assert.equal(Object.keys(files).sort(), Object.keys(CLAUDE).sort());
  assert.equal(readComponents(await load(directory)), readComponents(adopted));
});

test("a Codex subagent keeps its comments and other keys, and is not removed with them", async () => {
  const directory = folderWith(CODEX);
  const base = await load(directory);
  assert.equal((await apply(directory, base, edited(base, { "subagents/a.md": null }))).kept, [".codex/agents/a.toml"]);
  await apply(directory, base, edited(base, { "subagents/a.md": "---\ndescription: Checks.\n---\nNew.\n" }));
  assert.is(filesIn(directory)[".codex/agents/a.toml"], TOML.replace("'''\nOld.\n'''", '"New."'));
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

test("text on both sides of a marked section stays on its own lines", async () => {
  const text = "Above.\n<!-- harness2: memory.md -->\nCents.\n<!-- harness2: end -->\nBelow.\n";
  const read = asText(await load(folderWith({ "AGENTS.md": text })));
  assert.equal(read, { "memory.md": "Cents.", "system.md": "Above.\nBelow.\n" });
});

test("a file saved while the question waits stops the write", async () => {
  const directory = folderWith(CODEX);
  const base = await load(directory);
  const { changes } = await planChanges(directory, LAYOUTS.codex, base, edited(base, { "memory.md": "x\n" }));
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
  assert.match(await refusalOf(apply(directory, base, edited(base, skill("tax")))), "skills: was not read (a link)");
  await apply(directory, base, edited(base, { "system.md": "Bye.\n" }));
  assert.ok(lstatSync(join(directory, "CLAUDE.md")).isSymbolicLink());
  assert.equal([filesIn(directory)["AGENTS.md"], filesIn(shared)], ["Bye.\n", {}]);
});

test("the OpenCode plugin runs the applied hooks", async () => {
  const directory = folderWith({});
  await apply(directory, new Map(), inMemory(FULL), LAYOUTS.opencode);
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
    assert.match(asText(await load(project.path("shop")))["memory.md"], " noted ");
  });
});

test.run();
