import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { MAX_PROBLEMS } from "../../events/outcome.ts";
import { admit } from "../../services/harness/admission.ts";
import { readComponents } from "../../services/harness/components.ts";
import { MAX_ALWAYS_ON_CHARS, MAX_SKILLS } from "../../services/harness/limits.ts";
import { MAX_PROBLEM_CHARS } from "../../services/harness/problems.ts";
import { holdsGraderMarker } from "../../services/harness/tripwire.ts";
import { assertProblems, asText, folderWith, hooksFile, inMemory, RULES, SYSTEM, skill } from "./folders.ts";

const admitWith = (files, rules = {}, start = {}) =>
  admit(folderWith({ ...SYSTEM, ...files }), { ...RULES, ...rules }, inMemory(start));
const problemsOf = async (...edit) => (await admitWith(...edit)).problems;
const command = (text) => ({ type: "command", command: text });

test("all eight components are admitted unchanged and read back", async () => {
  const harness = {
    ...SYSTEM,
    "guardrails.md": "Use tie-out before you finish.\n",
    "memory.md": "Ledgers are in cents.\n",
    "tools.md": "Run harness/scripts/sum.mjs.\n",
    ...skill("tie-out", "Run `sh scripts/tie.sh`.\n"),
    "skills/tie-out/scripts/tie.sh": "true\n",
    "subagents/checker.md": "---\ndescription: Checks a draft.\n---\nBe strict.\n",
    "scripts/sum.mjs": "export const sum = await 1;\n",
    ...hooksFile({ matcher: "Bash", hooks: [{ ...command("node harness/scripts/sum.mjs"), timeout: 10 }] }),
  };
  const { files, problems } = await admitWith(harness);
  assertProblems(problems);
  assert.equal(asText(files), harness);
  const [tieOut, checker] = [
    { name: "tie-out", description: "When totals must agree." },
    { description: "Checks a draft." },
  ];
  assert.equal(readComponents(files), {
    alwaysOn: ["system.md", "guardrails.md", "memory.md", "tools.md"].map((path) => ({ path, text: harness[path] })),
    skills: [{ ...tieOut, body: "Run `sh scripts/tie.sh`.", path: "skills/tie-out/SKILL.md", fields: tieOut }],
    subagents: [{ name: "checker", ...checker, body: "Be strict.", path: "subagents/checker.md", fields: checker }],
    scripts: ["scripts/sum.mjs", "skills/tie-out/scripts/tie.sh"],
    hooks: {
      PreToolUse: [{ matcher: "Bash", command: "node harness/scripts/sum.mjs", timeoutSeconds: 10 }],
      PostToolUse: [],
    },
  });
});

test("a folder that is empty or gone is rejected", async () => {
  const directory = folderWith({ ".DS_Store": "x" });
  assertProblems((await admit(directory, RULES)).problems, /is empty/);
  rmSync(directory, { recursive: true });
  assertProblems((await admit(directory, RULES)).problems, /is missing/);
});

test("every problem is reported at once, and the repair keeps all but the unsafe files", async () => {
  const kept = { ...SYSTEM, "tools.md": "Run scripts/gone.py\n", "scripts/bad.js": "let = = 1", "hooks.json": "{" };
  const directory = folderWith({
    ...kept,
    "memory.md": "See deterministic_eval_summary.",
    "scripts/task.json": "{}",
    "scripts/image.png": Buffer.from([0x89, 0x50, 0xff]),
  });
  symlinkSync("system.md", join(directory, "guardrails.md"));
  const { files, problems } = await admit(directory, { ...RULES, answerKeyPaths: ["./task.json"] });
  assert.equal(asText(files), kept);
  assertProblems(
    problems,
    /^guardrails.md: is a link/,
    /^memory.md: holds a grader's wording/,
    /^scripts\/task.json: .* reserve for grading/,
    /^scripts\/image.png: is not UTF-8/,
    /^scripts\/bad.js: is not valid JavaScript/,
    /^hooks.json: is not valid JSON/,
    /^tools.md: invokes scripts\/gone.py/,
  );
});

test("always-on text is capped in characters, over all four files", async () => {
  const full = { "system.md": "😀".repeat(MAX_ALWAYS_ON_CHARS - 1), "memory.md": "é" };
  assertProblems(await problemsOf(full));
  assertProblems(await problemsOf({ ...full, "tools.md": "ab" }), /together 2 over the limit/);
  assertProblems(await problemsOf({ ...full, ...skill("tie-out") }), /^skills\/tie-out: is not named/);
});

test("a skill that is named only inside a longer word gets a trigger line", async () => {
  const { files, problems } = await admitWith({ "guardrails.md": "Mind the syntax and tax-year.", ...skill("tax") });
  assertProblems(problems);
  assert.match(asText(files)["guardrails.md"], /^Mind the syntax and tax-year\.\n- Use the `tax` skill.*\n$/);
});

test("a required phrase must stay, though its line may be wrapped", async () => {
  const rules = { requiredPhrases: ["Save to output/"] };
  assertProblems(await problemsOf({ "memory.md": "Save to\n  output/." }, rules));
  assertProblems(await problemsOf(skill("save", "Save to output/"), rules), /need the words “Save to output\/”/);
});

test("front matter is real YAML", async () => {
  for (const text of [
    "---\nname: 007\ndescription: >\n  When totals\n  differ.\n---\nBody",
    '\uFEFF---\r\nname: "007"\r\ndescription: When totals differ.\r\n---\r\nBody\r\n',
    "--- \ndescription: When totals\n  differ.\npaths: [src]\n---\nBody",
  ]) {
    const { files, problems } = await admitWith({ "skills/007/SKILL.md": text });
    assertProblems(problems);
    const [{ name, description, body }] = readComponents(files).skills;
    assert.equal([name, description, body], ["007", "When totals differ.", "Body"]);
  }
  for (const [text, problem] of [
    ["---\nname: a\ndescription:\n---\n", /needs a description/],
    ["---\ndescription: null\n---\n", /needs a description/],
    ['---\ndescription: "  "\n---\n', /needs a description/],
    ["---\ndescription: [a]\n---\n", /needs a description/],
    [`---\ndescription: ${"[".repeat(7_000)}\n---\n`, /simplify the front matter/],
    [`---\n${"- ".repeat(3_000)}\n---\n`, /simplify the front matter/],
    ["---\n---\n", /needs a description/],
    [`---\ndescription: ${"x".repeat(2_000)}\n---\n`, /shorten the description/],
    ["---\nname: a\ndescription: Use when: totals differ\n---\n", /not valid YAML .*line 3/],
    ["---\nname: b\ndescription: x\n---\n", /write name: a$/],
    ["---\ndescription: never closed\n", /has no front matter/],
  ]) {
    assertProblems(await problemsOf({ "skills/a/SKILL.md": text }), problem);
  }
  assertProblems(await problemsOf({ "subagents/a.md": "Check it." }), /^subagents\/a.md: has no front matter/);
});

test("helpers need their skill, and skills are counted", async () => {
  assertProblems(await problemsOf({ "skills/a/scripts/x.sh": "", "skills/a/scripts/y.sh": "" }), /has no SKILL.md/);
  const skills = Object.assign({}, ...Array.from({ length: MAX_SKILLS + 1 }, (_, index) => skill(`s${index}`)));
  assertProblems(await problemsOf(skills), /^skills\/: holds 33 skills/);
});

test("a bad hook is named by its entry", async () => {
  for (const [group, problem] of [
    [{ matcher: 7, hooks: [command("true")] }, /hooks.PreToolUse\[0\].matcher must be a regular expression/],
    [{ matcher: ["Bash"], hooks: [command("true")] }, /\[0\].matcher must be/],
    [{ matcher: "Bash(", hooks: [command("true")] }, /\[0\].matcher is not a valid regular expression/],
    [{ hooks: [command("true"), command(["ls"])] }, /\[0\].hooks\[1\].command must be a shell command/],
    [{ hooks: [command(" ")] }, /command must be a shell command/],
    [{ hooks: [{ ...command("true"), timeout: 0 }] }, /timeout must be a number of seconds/],
    [{ hooks: [{ type: "prompt", command: "true" }] }, /type must be "command"/],
    [{ hooks: [command("python3 harness/scripts/guard.py")] }, /^hooks.json: invokes scripts\/guard.py/],
  ]) {
    assertProblems(await problemsOf(hooksFile(group)), problem);
  }
  assertProblems(await problemsOf({ "hooks.json": '{"hooks":{"Stop":[]}}' }), /unknown key Stop/);
  assertProblems(await problemsOf({ "hooks.json": "null" }), /must be an object/);
});

test("events may stand at the top, and a star matches every tool", async () => {
  const PostToolUse = [{ matcher: "*", hooks: [command("true")] }];
  const { files } = await admitWith({ "hooks.json": JSON.stringify({ PostToolUse }) });
  assert.equal(readComponents(files).hooks, { PreToolUse: [], PostToolUse: [{ matcher: ".*", command: "true" }] });
});

test("only the harness's own scripts have to exist", async () => {
  const innocent = `input/scripts/x.py, https://example.com/scripts/x.js, my-scripts/x.py, scripts/tools and the like,
    harness/scripts/, harness/scripts/<name>.py, harness/scripts/check_*.py, and last ./harness/scripts/here.sh.`;
  assertProblems(await problemsOf({ "tools.md": innocent, "scripts/here.sh": "sh scripts/theirs.sh" }));
  for (const text of ["Run harness/scripts/x.py.", "`./scripts/x.py`", "**scripts/x.py**", "harness/scripts/x"]) {
    assertProblems(await problemsOf({ "tools.md": text }), /^tools.md: invokes scripts\/x/);
  }
  const helper = { ...skill("a", "harness/scripts/x.sh"), "skills/a/scripts/x.sh": "" };
  assertProblems(await problemsOf(helper), /^skills\/a\/SKILL.md: invokes scripts\/x.sh/);
  const editorsPath = { "tools.md": "context/harness/scripts/x.sh", "scripts/x.sh": "" };
  assertProblems(await problemsOf(editorsPath), /write harness\/scripts\/x.sh$/);
});

test("a quoted key trips only when it is new, and an unmistakable marker always", async () => {
  const start = { "memory.md": 'Reports have a "pass_rate" column.' };
  assertProblems(await problemsOf({ "tools.md": start["memory.md"] }, {}, start));
  assertProblems(await problemsOf(start), /^memory.md: holds/);
  assertProblems(await problemsOf({ "memory.md": '"passed_count"' }, {}, start), /^memory.md: holds/);
  const leak = { "memory.md": "deterministic_eval_result" };
  assertProblems(await problemsOf(leak, {}, leak), /^memory.md: holds/);
});

test("problems are few, short and the same anywhere, with no marker or control character", async () => {
  const edit = {
    '"pass_rate"\n\u001b[2J.md': "",
    "scripts/deterministic_eval_summary.sh": "",
    [`${"n".repeat(250)}.md`]: "",
    "hooks.json": JSON.stringify({ PreToolUse: Array(50_000).fill(0) }),
  };
  const problems = await problemsOf(edit);
  assert.equal(await problemsOf(edit), problems);
  assert.is(problems.length, MAX_PROBLEMS);
  assert.match(problems.at(-1), /^\d+ more problems/);
  for (const problem of problems) {
    assert.ok(problem.length <= MAX_PROBLEM_CHARS && !/\p{C}/u.test(problem), problem);
    assert.not(holdsGraderMarker(problem, "harness"), problem);
  }
});

test("admitting an admitted harness changes no byte", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "tax", " ", "\r", "\n", "\uFEFF", "é", "-") });
  const names = fc.subarray(["a", "tax", "skill", "_"]);
  await fc.assert(
    fc.asyncProperty(text, text, names, async (system, guardrails, skills) => {
      const edit = Object.assign(
        { "system.md": system, "guardrails.md": guardrails },
        ...skills.map((name) => skill(name)),
      );
      const first = await admitWith(edit);
      const second = await admitWith(asText(first.files));
      assertProblems([...first.problems, ...second.problems]);
      assert.equal(asText(second.files), asText(first.files));
    }),
    { seed: 2, numRuns: 60 },
  );
});

test("JavaScript is parsed as Node would load it, and never run", async () => {
  const trace = join(folderWith({}), "ran");
  const valid = {
    "scripts/a.js": `require("fs").writeFileSync(${JSON.stringify(trace)}, ""); return;`,
    "scripts/b.js": 'import fs from "node:fs"; await fs;',
  };
  assertProblems(await problemsOf(valid));
  assert.not(existsSync(trace));
  assertProblems(
    await problemsOf({
      "scripts/a.cjs": "export {}",
      "scripts/b": "#!/usr/bin/env node\nif (",
      "scripts/c.js": "[".repeat(200_000),
    }),
    /^scripts\/a.cjs: is not valid JavaScript/,
    /^scripts\/b: is not valid JavaScript .*2:4/,
    /^scripts\/c.js: is not valid JavaScript/,
  );
});

test.run();
