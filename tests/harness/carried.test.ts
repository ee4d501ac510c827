import { test } from "uvu";
import * as assert from "uvu/assert";
import { admit } from "../../services/harness/admission.ts";
import { MAX_ALWAYS_ON_CHARS, MAX_FILE_BYTES, MAX_HOOKS } from "../../services/harness/limits.ts";
import { assertProblems, asText, folderWith, inMemory, RULES, SYSTEM, skill } from "./folders.ts";
import { CLAUDE_PROJECT, described, hook, LOGO, read } from "./projects.ts";

const TAX = "skills/Tax Law/SKILL.md";
const CHECKER = "subagents/team/check.md";
const baseOf = async (files = {}) => (await read(folderWith({ ...CLAUDE_PROJECT, ...files }))).harness;

/** An edit of null removes the file. */
function edit(given, edits, context = { start: given }) {
  const files = Object.entries({ ...Object.fromEntries(given), ...edits }).filter(([, content]) => content !== null);
  return admit(folderWith(Object.fromEntries(files)), RULES, given, context);
}

test("a project's harness, faults and all, is admitted as it is", async () => {
  const base = await baseOf({ ".claude/skills/deploy/.gitignore": "out\n" });
  assert.equal(await edit(base, {}), { files: base, problems: [] });
});

test("its text is editable, and a line that stays keeps its bytes", async () => {
  const base = await baseOf();
  const edits = {
    [TAX]: asText(base)[TAX].replace("is due", "is owed: now").replace("Steps", "Run scripts/test.sh"),
    "skills/Tax Law/scripts/lib/add.py": "\n\ndef still_broken(:\n",
    "skills/Tax Law/references/more.md": "More.\n",
    "project/.claude/rules/new.md": described("paths: [src]"),
    "project/src/CLAUDE.md": "Nested.\n",
    "project/.claude/commands/git/ship.md": described("allowed-tools: Bash(git *)", "Test first."),
  };
  const { files, problems } = await edit(base, { ...edits, "system.md": "# Shop\nNew.\n" });
  assertProblems(problems);
  assert.equal(asText(files), { ...asText(base), ...edits, "system.md": "\uFEFF# Shop\r\nNew.\r\n" });
});

test("a change to what is carried is rejected with the reason, and undone for the repair", async () => {
  const base = await baseOf();
  const checker = asText(base)[CHECKER];
  for (const [edits, problem] of [
    [{ "project/.claude/settings.json": "{}" }, /settings that can grant rights/],
    [{ "project/.mcp.json": null }, /settings that can grant rights/],
    [{ "project/.claude/settings.local.json": "{}" }, /cannot be added/],
    [{ "project/src/main.c": "int main;" }, /cannot be added/],
    [{ "project/output/CLAUDE.md": "Delivered." }, /cannot be added/],
    [{ "skills/deploy/.mcp.json": "{}" }, /is not part of a harness|rename it/],
    [{ "skills/deploy/agents/openai.yaml": "dependencies: {}" }, /settings that can grant rights/],
    [{ "origin.json": "{}" }, /records where the harness lies/],
    [{ "project/scripts/guard.py": "pass\n" }, /is the project's own file/],
    [{ "skills/Tax Law/assets/logo.png": Buffer.concat([LOGO, LOGO]) }, /is not text/],
    [{ "skills/Tax Law/assets/logo.png": null }, /is not text/],
    [{ "skills/deploy/new.png": LOGO }, /is not UTF-8/],
    [{ [CHECKER]: checker.replace("Grep", "Bash") }, /tools in its front matter/],
    [{ [CHECKER]: checker.replace(/tools.*\n/, "") }, /tools in its front matter/],
    [{ [CHECKER]: checker.replace("tools", '"permissionMode": bypass\ntools') }, /permissionMode in its front/],
    [{ [CHECKER]: null }, /tools in its front matter/],
    [{ "skills/deploy/SKILL.md": described("description: Deploys.") }, /disable-model-invocation in its front/],
  ]) {
    const { files, problems } = await edit(base, edits);
    assertProblems(problems, problem);
    assert.equal(asText(files), asText(base));
  }
});

test("a new skill loses the rights that it gave itself, and only it gets a trigger line", async () => {
  const base = await baseOf();
  const first = await edit(base, {
    "skills/sum/SKILL.md": described("description: Sums.\nallowed-tools: Bash"),
    "skills/manual/SKILL.md": described("description: By hand.\ndisable-model-invocation: true"),
  });
  assertProblems(first.problems, /^skills\/sum\/SKILL.md: allowed-tools/);
  const { files, problems } = await edit(first.files, {}, { start: base });
  assertProblems(problems);
  assert.is(asText(files)["skills/sum/SKILL.md"], described("description: Sums.\nname: sum"));
  assert.is(asText(files)["guardrails.md"], "- Use the `sum` skill whenever its description fits.\n");
});

test("a repair is judged against the stage's start, so the edit's own faults still count", async () => {
  const base = await baseOf();
  const edits = {
    "scripts/a.js": "(",
    "memory.md": "Run harness/scripts/gone.sh",
    [TAX]: described("argument-hint: [a] [b]"),
  };
  const faults = [/a.js: is not valid JavaScript/, /invokes scripts\/gone.sh/, /has lost its description/];
  const first = await edit(base, edits);
  assertProblems(first.problems, ...faults);
  assertProblems((await edit(first.files, {}, { start: base })).problems, ...faults);
});

test("limits count what the edit adds", async () => {
  const [long, large] = ["x".repeat(2 * MAX_ALWAYS_ON_CHARS), "y".repeat(2 * MAX_FILE_BYTES)];
  const hooks = (count) =>
    JSON.stringify({ hooks: { PreToolUse: Array.from({ length: count }, (_, index) => hook(`echo ${index}`)[0]) } });
  const base = await baseOf({ "CLAUDE.md": long, ".claude/rules/a.md": large, ".claude/settings.json": hooks(20) });
  const grown = (more) => ({
    "memory.md": "z".repeat(MAX_ALWAYS_ON_CHARS + more),
    "project/.claude/rules/a.md": large + "z".repeat(MAX_FILE_BYTES + more),
    "hooks.json": hooks(20 + MAX_HOOKS + more),
  });
  assertProblems((await edit(base, grown(0))).problems);
  assertProblems(
    (await edit(base, grown(1))).problems,
    /1 over the limit/,
    /a.md: is \d+ bytes/,
    /holds 37 PreToolUse/,
  );
});

test("a portable harness gains no project, and in a repository may name the repository's scripts", async () => {
  const base = inMemory({ ...SYSTEM, ...skill("tax") });
  const edits = { "origin.json": '{"layout":"codex"}', "project/a/AGENTS.md": "A." };
  assertProblems((await edit(base, edits)).problems, /^origin.json: is not part/, /^project: is not part/);
  const named = { "tools.md": "Run scripts/test.sh" };
  assertProblems((await edit(base, named)).problems, /invokes scripts\/test.sh/);
  assertProblems((await edit(base, named, { start: base, inRepository: true })).problems);
});

test.run();
