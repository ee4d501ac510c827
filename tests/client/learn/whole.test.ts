// The built-in agent in every role, against a scripted model. That shows wiring, never a gain.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { stringify } from "yaml";
import { standingLines } from "../../../services/cli/views/standing.ts";
import { connect } from "../../../services/client/index.ts";
import { newRepository, projectFor } from "../../checkouts/repositories.ts";
import { inOrder, startModelServer } from "../../support/model-server.ts";
import { needs } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";
import { writeFiles, writeLab } from "../../tasks/benchmarks/fixtures.ts";
import { GOOD, ids } from "./learnings.ts";

const test = needs("bwrap");
const SMALL = { candidates: 1, repeats: 1 };
const SKILL = "---\nname: repeats\ndescription: Use before adding up.\n---\nSort the rows first.\n";

const read = (path) => ({ tool: "read", args: { path: `context/${path}` } });
const write = (path, content) => ({ tool: "write", args: { path: `context/harness/${path}`, content } });

/** The solver is right when it has the rule. The distiller adds that, and a skill that it forgets to name. */
function stepsFor({ prompt, raw, toolResults }) {
  const role = /# (Solve|Judge|Triage|Select|Reflect|Distil|Propose|Compose)/.exec(raw)?.[1];
  if (role === "Solve") {
    const command = `echo ${raw.includes(GOOD) ? "RIGHT" : "WRONG"} > ${/total\d+/.exec(prompt) ?? "output/memo.md"}`;
    return [{ tool: "bash", args: { command } }, { text: "Done." }];
  }
  if (role === "Judge") return [{ text: `<verdict>${raw.includes("RIGHT") ? "pass" : "fail"}</verdict>` }];
  if (role === "Reflect") return [{ text: "<cue>Rows</cue><lesson>Drop repeats.</lesson><evidence>Probes</evidence>" }];
  if (role === "Triage" || role === "Select") {
    const best = ["A", "B"].find((_, at) => toolResults[at]?.includes("RIGHT"));
    const text = `<why>Read.</why><choice>${best ?? "A"}</choice><refine>${best ? "no" : "yes"}</refine>`;
    return [{ calls: [read("candidates/A.md"), read("candidates/B.md")] }, { text }];
  }
  const rule = write("guardrails.md", `${GOOD}\n`);
  if (role !== "Distil") return [rule, { text: "<notes>One rule.</notes>" }];
  const [, task] = /^ +- `context\/practice\/(.+)\/`/m.exec(prompt);
  const support = toolResults[0]?.includes(`+${GOOD}`) ? task : "none";
  const text = `<notes>- guardrails.md: a rule, and skills/repeats. Tasks: ${support}</notes>`;
  return [read(`practice/${task}/harness.diff`), rule, write("skills/repeats/SKILL.md", SKILL), { text }];
}

const model = await startModelServer((request) => inOrder(...stepsFor(request))(request));
const agents = {
  solver: { model: "openai-compatible/scripted", baseUrl: model.baseUrl, price: { input: 1, output: 1 } },
};
test.after(model.close);

test("in a repository, a project's harness is learned by its tests, and a clone gets what was tested", async () => {
  const hook = { type: "command", command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/remark.sh' };
  const repository = newRepository({
    "CLAUDE.md": "# Shop\n\nWork carefully.\n",
    ".claude/skills/review/SKILL.md": "---\nname: review\ndescription: Use REVIEW_CUE.\n---\nRead your diff.\n",
    ".claude/hooks/remark.sh": `#!/bin/sh\necho '{"additionalContext": "HOOK_MARK"}'\n`,
    ".claude/settings.json": JSON.stringify({ hooks: { PostToolUse: [{ matcher: "Bash", hooks: [hook] }] } }),
  });
  const rows = [1, 2, 3, 4, 5, 6, 7].map((n) => {
    const commit = repository.git("rev-parse", "HEAD");
    const fix = { [`total${n}`]: "RIGHT\n", "test/all.sh": `grep RIGHT total${n} # HIDDEN_TEST_${n}\n` };
    return { id: `fix${n}`, request: `Write total${n}.`, commit, testsFrom: repository.commit(fix) };
  });
  const project = projectFor(repository, rows, { harness: repository.top, agents });
  const clone = scratch("clone");
  repository.git("clone", "-q", ".", clone);
  const [result, applied] = await project.using(async (client) => [
    await client.learn({ ...SMALL, testShare: 0.7 }),
    await client.applyLearned({ to: clone, confirm: () => true }),
  ]);

  assert.equal([result.verdict, result.by, result.split.train], ["better", "grades", ["default/fix1", "default/fix2"]]);
  assert.not(model.requests.some(({ raw }) => raw.includes("HIDDEN_TEST")));
  const tested = model.requests.findLast(({ system }) => system.includes(GOOD));
  assert.match(tested.raw, /REVIEW_CUE.*HOOK_MARK/);
  const changed = repository.git("-C", clone, "status", "--porcelain", "-uall");
  assert.is(changed, "M CLAUDE.md\n?? .claude/skills/repeats/SKILL.md");
  const instructions = readFileSync(join(clone, "CLAUDE.md"), "utf8");
  const added = `${GOOD}\n- Use the \`repeats\` skill whenever its description fits.`;
  assert.is(instructions, `# Shop\n\nWork carefully.\n\n${added}\n`);
  assert.match(tested.system, added);
  const learned = (file) => readFileSync(join(project.directory, "runs/tasks-learn/learned", file), "utf8");
  assert.is(learned("harness.diff"), applied.diff);
  assert.match(learned("report.md"), "- CLAUDE.md: a rule, and .claude/skills/repeats. (from 1 task: default/fix1)");
});

test("on a benchmark a judge decides, a lack is told once, and a round with nothing to learn is named", async () => {
  const split = { train: ids("train", 2), test: ids("unseen", 5) };
  const cwd = writeFiles(scratch("project"), {
    "harness2.yaml": stringify({ bench: "lab", splitFile: "split.json", agents }),
    "split.json": JSON.stringify(split),
  });
  writeLab(join(cwd, "benchmarks/lab"), { ids: [...split.train, ...split.test] });
  const { PATH, HARNESS2_NATS_SERVER } = process.env;
  const environment = { PATH, HARNESS2_NATS_SERVER, HARNESS2_TOOLKITS_DIR: scratch("toolkits") };
  const warnings = [];
  const client = await connect({ cwd, environment, onWarning: (line) => warnings.push(line) });
  try {
    const { verdict, by } = await client.learn({ ...SMALL, rounds: 2 });
    assert.equal([verdict, by], ["better", "grades"]);
    assert.match(warnings[0], "the solver has less than its benchmark gives");
    assert.equal(warnings, [...new Set(warnings)]);
    assert.match(readFileSync(join(cwd, "runs/lab-learn/learned/report.md"), "utf8"), "Round 2 had no candidate");
    const said = async (results) => (await standingLines(await client.status(), join(cwd, results))).join("\n");
    assert.match(await said("runs/lab-learn"), /learned holds the harness.*Benchmark: lab at an unknown revision/s);
    assert.match(await said("not-written"), '"harness2 replay" writes the harness');
  } finally {
    await client.close();
  }
});

test.run();
