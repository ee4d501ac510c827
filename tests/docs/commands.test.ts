// Runs each page's commands in order, in a project. The model is scripted: this shows wiring, never a gain.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import pLimit from "p-limit";
import * as assert from "uvu/assert";
import { parse, stringify } from "yaml";
import { connect } from "../../services/client/index.ts";
import { start } from "../cli/command-line.ts";
import { startModelServer } from "../support/model-server.ts";
import { needs } from "../support/programs.ts";
import { newProject } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";
import { writeFiles } from "../tasks/benchmarks/fixtures.ts";
import { assertExcerpt } from "./excerpt.ts";
import { blocksOf, PAGES, shellLinesOf } from "./pages.ts";
import { playUnits, standInForLab, unitsRepository } from "./walk-throughs.ts";

const test = needs("git", "make");
const MODEL = "anthropic/claude-sonnet-4-6";
const KEY = { ANTHROPIC_API_KEY: "made-up-key" };
const ENVIRONMENT = { PATH: process.env.PATH, HARNESS2_NATS_SERVER: process.env.HARNESS2_NATS_SERVER };
const PROJECTS_AT_ONCE = 3;
/** These need a second machine, a download, another model or a user's own files. text.test.ts parses them. */
const ELSEWHERE = new RegExp(
  `^(serve|worker|setup|read) |--(nats|credentials|detach|solver|home|follow|subset)\\b|--model (?!${MODEL})`,
);
/** Its blocks go on from a line that cannot run here. */
const NOT_RUN = ["docs/clusters.md"];
/** Every line of these runs, whatever its program. */
const WALK_THROUGHS = ["improve-a-repository", "guard-in-ci", "reproduce-the-paper"].map((name) => `docs/${name}.md`);
const [IMPROVE, GUARD, REPRODUCE] = WALK_THROUGHS;

const REPLY = `<notes>Added a check.</notes><why>It is first.</why><choice>A</choice>
<reason>It is there.</reason><verdict>pass</verdict>\nNO_ENTRY`;

/** $0.45 a request, so that a budget of $5 pauses a task and one of $20 does not. */
const usualModel = await startModelServer(({ tools, toolResults }) => {
  const usage = { input: 100, output: 30_000 };
  if (toolResults.length > 0 || !tools.includes("write")) return { text: REPLY, usage };
  const path = tools.includes("bash") ? "output/answer.md" : "context/harness/memory.md";
  return { tool: "write", args: { path, content: "Check the totals.\n" }, usage };
});
const unitsModel = await startModelServer((request) => ({
  ...playUnits(request),
  usage: { input: 5000, output: 1000 },
}));

/** The solver is the built-in agent, also where `init` has found an agent CLI on this machine. */
function withScriptedModel(settings = {}, model = usualModel) {
  const written = settings.agents?.solver;
  const solver = {
    model: MODEL,
    ...((written?.kind ?? "builtin") === "builtin" && written),
    baseUrl: model.baseUrl,
    maxUsd: 2,
  };
  assert.is(solver.model, MODEL);
  return stringify({ ...settings, sandbox: "none", agents: { solver }, prices: { [MODEL]: { input: 3, output: 15 } } });
}

function useScriptedModel(cwd, model) {
  const written = parse(readFileSync(join(cwd, "harness2.yaml"), "utf8"));
  writeFiles(cwd, { "harness2.yaml": withScriptedModel(written, model) });
}

const folderWith = (files, settings = {}) =>
  writeFiles(scratch("manual"), { "harness2.yaml": withScriptedModel(settings), ...files });

const usualFolder = () =>
  folderWith({
    "tasks/tax/refund/task.md": "Work out the refund.\n",
    "tasks/tax/refund/grading/rubric.yaml": blocksOf("docs/judging.md", "yaml")[0],
    "my-tasks/sum/task.md": "Add the figures.\n",
    "shop/AGENTS.md": "Keep the shop's books.\n",
  });

const DOUBLINGS = Array.from({ length: 12 }, (_, index) => `Double ${index}.,${index * 2}\n`).join("");

/** Pages that go on from each other, or need other tasks than the usual. Any other page has a usual project of its own. */
const PROJECTS = [
  { pages: [IMPROVE, GUARD], make: unitsRepository, model: unitsModel },
  { pages: [REPRODUCE], make: () => folderWith({}, parse(blocksOf(REPRODUCE, "yaml")[0])) },
  { pages: ["judging", "viewer", "audit"].map((name) => `docs/${name}.md`) },
  {
    pages: ["docs/learn.md"],
    make: () => folderWith({ "tasks.csv": `request,expected\n${DOUBLINGS}` }, { tasks: "tasks.csv" }),
  },
  { pages: ["docs/tasks.md"], make: () => folderWith({ "quiz.csv": blocksOf("docs/tasks.md", "csv")[0] }) },
];

async function openViewer(cwd, args) {
  const { child, output, ended } = start(cwd, [...args, "--port", "0"]);
  try {
    await until(() => output.stdout.includes("\n") || child.exitCode !== null);
    assert.ok(output.stdout, output.stderr);
    assert.ok((await fetch(output.stdout.trim(), { redirect: "manual" })).status < 400);
  } finally {
    child.kill();
  }
  return ended;
}

function runnableLinesOf(page) {
  return shellLinesOf(page).filter(
    ({ words: [program, ...args] }) =>
      WALK_THROUGHS.includes(page) ||
      program === "cd" ||
      (program === "harness2" && !ELSEWHERE.test(`${args.join(" ")} `)),
  );
}

/** The reader has cloned harness2 into their home folder. */
async function runInShell(cwd, line) {
  const env = { ...ENVIRONMENT, HOME: scratch("home") };
  symlinkSync(resolve("."), join(env.HOME, "harness2"));
  const { exitCode, stdout, stderr } = await execa("sh", ["-c", line], { cwd, env, extendEnv: false, reject: false });
  return { code: exitCode, stdout, stderr };
}

function runHarness2(cwd, args) {
  if (args[0] === "ui") return openViewer(cwd, args);
  return start(cwd, args[0] === "setup" ? [...args, ...standInForLab()] : args, { env: KEY }).ended;
}

/** A page's `output` blocks must be excerpts of what its commands print. */
async function follow(page, folder, model) {
  let cwd = folder;
  let printed = "";
  for (const { line, words, code } of runnableLinesOf(page)) {
    const [program, ...args] = words.map((word) => word.replace(/^~/, folder));
    if (program === "cd") {
      cwd = join(cwd, args[0]);
      useScriptedModel(cwd, model);
      continue;
    }
    const result = await (program === "harness2" ? runHarness2(cwd, args) : runInShell(cwd, line));
    printed += `$ ${line}\n${result.stderr}\n${result.stdout}\n`;
    assert.is(result.code, code, `${page}:\n${printed}`);
    if (words.join(" ") === "harness2 init") useScriptedModel(cwd, model);
  }
  assertExcerpt(printed, blocksOf(page, "output").join(""));
  if (page === "docs/audit.md") assert.match(await runProgram(folder, blocksOf(page, "ts")[0]), "tax/refund ok");
}

async function followAll({ pages, make = usualFolder, model = usualModel }) {
  const folder = make();
  const client = await connect({ cwd: folder, environment: ENVIRONMENT });
  try {
    // An open client keeps the server up, which saves its start for each command.
    if (pages.length > 1) await client.isHealthy();
    for (const page of pages) await follow(page, folder, model);
  } finally {
    await client.close();
  }
}

async function runProgram(cwd, source) {
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(resolve("."), join(cwd, "node_modules/harness2"));
  writeFiles(cwd, { "example.mjs": source });
  return (await execa(process.execPath, ["example.mjs"], { cwd, env: ENVIRONMENT, extendEnv: false })).stdout;
}

const limit = pLimit(PROJECTS_AT_ONCE);
const placed = [...NOT_RUN, ...PROJECTS.flatMap(({ pages }) => pages)];
const others = PAGES.filter((page) => !placed.includes(page) && runnableLinesOf(page).length > 0);
for (const project of [...PROJECTS, ...others.map((page) => ({ pages: [page] }))]) {
  const fault = limit(() => followAll(project)).catch((error) => error);
  test(`the commands of ${project.pages.join(", ")} work`, async () => {
    if (await fault) throw await fault;
  });
}

test("an excerpt is refused if a line of it was not printed, or not in that order", () => {
  const printed = "Better: a beats b\n  Difference:   +5.0 points\n";
  assertExcerpt(printed, "Better: …\n…\nDifference: +5.0 points\n");
  for (const excerpt of ["Better", "Difference: +500 points", "Difference: …\nBetter: …"])
    assert.throws(() => assertExcerpt(printed, excerpt), /The manual shows/);
});

test("the example agent takes every role", async () => {
  const project = await newProject({
    settings: parse(blocksOf("docs/agents.md", "yaml").find((block) => block.includes("agent.sh"))),
    files: {
      "agent.sh": blocksOf("docs/agents.md", "bash")[0],
      "tasks/tax/a/grading/rubric.yaml": blocksOf("docs/judging.md", "yaml")[0],
    },
  });
  await project.using(async (client) => {
    const { tasks } = await client.run({ pool: "with-base" });
    assert.equal([tasks[0].status, tasks[0].modes.parallel.selection.fallback], ["ok", false]);
    await client.judge();
    assert.equal(
      (await client.report()).arms.map(({ score }) => score),
      [0, 0],
    );
  });
});

test.after(() => Promise.all([usualModel.close(), unitsModel.close()]));
test.run();
