// Runs each page's commands in order, in a project. The model is scripted: this shows wiring, never a gain.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import pLimit from "p-limit";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parse, stringify } from "yaml";
import { connect } from "../../services/client/index.ts";
import { calculator } from "../checkouts/repositories.ts";
import { start } from "../cli/command-line.ts";
import { startModelServer } from "../support/model-server.ts";
import { newProject } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";
import { writeFiles, writeLab } from "../tasks/benchmarks/fixtures.ts";
import { blocksOf, PAGES, shellLinesOf } from "./pages.ts";

const MODEL = "anthropic/claude-sonnet-4-6";
const KEY = { ANTHROPIC_API_KEY: "made-up-key" };
const ENVIRONMENT = { PATH: process.env.PATH, HARNESS2_NATS_SERVER: process.env.HARNESS2_NATS_SERVER };
const PROJECTS_AT_ONCE = 3;
/** These need a second machine, a download, another model or a user's own files. text.test.ts parses them. */
const ELSEWHERE = new RegExp(
  `^(serve|worker|setup|read|apply --to) |--(nats|credentials|detach|substrate|home|follow|subset)\\b|--model (?!${MODEL})`,
);
/** Their blocks go on from a line that cannot run here. */
const NOT_RUN = ["docs/clusters.md", "docs/mining.md", "docs/original.md"];
/** These share a project, since the later ones read the run that the first makes. Any other page has its own. */
const ONE_PROJECT = ["judging", "resume", "viewer", "audit", "reports"].map((name) => `docs/${name}.md`);

const REPLY = `<notes>Added a check.</notes><why>It is first.</why><choice>A</choice>
<reason>It is there.</reason><verdict>pass</verdict>\nNO_ENTRY`;

/** $0.45 a request, so that a budget of $5 pauses a task and one of $20 does not. */
const model = await startModelServer(({ tools, toolResults }) => {
  const usage = { input: 100, output: 30_000 };
  if (toolResults.length > 0 || !tools.includes("write")) return { text: REPLY, usage };
  const path = tools.includes("bash") ? "output/answer.md" : "context/harness/memory.md";
  return { tool: "write", args: { path, content: "Check the totals.\n" }, usage };
});

function withScriptedModel(settings = {}) {
  const solver = { model: MODEL, ...settings.agents?.solver, baseUrl: model.baseUrl, maxUsd: 2 };
  assert.is(solver.model, MODEL);
  return stringify({ ...settings, sandbox: "none", agents: { solver }, prices: { [MODEL]: { input: 3, output: 15 } } });
}

function projectFolder() {
  const folder = writeFiles(scratch("manual"), {
    "harness2.yaml": withScriptedModel(),
    "tasks/tax/refund/task.md": "Work out the refund.\n",
    "tasks/tax/refund/grading/rubric.yaml": blocksOf("docs/judging.md", "yaml")[0],
    "my-tasks/sum/task.md": "Add the figures.\n",
    "shop/AGENTS.md": "Keep the shop's books.\n",
  });
  writeLab(join(folder, "benchmarks/lab"), { ids: ["tax/late-filing", "tax/audit-letter"] });
  return folder;
}

/** These commands need other tasks than the usual project's. */
const FOLDERS = {
  "harness2 init": () => calculator().top,
  "harness2 learn --dry-run": () =>
    writeFiles(scratch("manual"), {
      "harness2.yaml": withScriptedModel({ tasks: "tasks.csv" }),
      "tasks.csv": `request,expected\n${Array.from({ length: 12 }, (_, index) => `Double ${index}.,${index * 2}\n`).join("")}`,
    }),
};

function useScriptedModel(cwd) {
  const written = parse(readFileSync(join(cwd, "harness2.yaml"), "utf8"));
  writeFiles(cwd, { "harness2.yaml": withScriptedModel(written) });
}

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
      program === "cd" || (program === "harness2" && !ELSEWHERE.test(`${args.join(" ")} `)),
  );
}

async function follow(page, folder) {
  let cwd = folder;
  for (const { line, words, code } of runnableLinesOf(page)) {
    const [program, ...args] = words.map((word) => word.replace(/^~/, folder));
    if (program === "cd") {
      cwd = join(cwd, args[0]);
      useScriptedModel(cwd);
      continue;
    }
    cwd = FOLDERS[words.join(" ")]?.() ?? cwd;
    const result = await (args[0] === "ui" ? openViewer(cwd, args) : start(cwd, args, { env: KEY }).ended);
    assert.is(result.code, code, `${page}: ${line}\n${result.stderr}${result.stdout}`);
    if (args.join() === "init") useScriptedModel(cwd);
  }
  if (page === "docs/audit.md") assert.match(await runProgram(folder, blocksOf(page, "ts")[0]), "tax/refund ok");
}

async function followAll(pages) {
  const folder = projectFolder();
  const client = await connect({ cwd: folder, environment: ENVIRONMENT });
  try {
    // An open client keeps the server up, which saves its start for each command.
    if (pages.flatMap(runnableLinesOf).filter(({ words }) => words[1] === "run").length > 1) await client.isHealthy();
    for (const page of pages) await follow(page, folder);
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
const others = PAGES.filter((page) => ![...NOT_RUN, ...ONE_PROJECT].includes(page) && runnableLinesOf(page).length > 0);
for (const pages of [ONE_PROJECT, ...others.map((page) => [page])]) {
  const fault = limit(() => followAll(pages)).catch((error) => error);
  test(`the commands of ${pages.join(", ")} work`, async () => {
    if (await fault) throw await fault;
  });
}

test("the example agent takes every role", async () => {
  const project = await newProject({
    settings: parse(blocksOf("docs/agents.md", "yaml")[0]),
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

test.after(() => model.close());
test.run();
