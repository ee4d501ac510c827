import { getEventListeners } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { refusalOf, SCRIPTED } from "../support/project.ts";
import { until } from "../support/wait.ts";
import { fruitScript, gradedProject } from "./judge/judging.ts";

// Every call costs a dollar. The full method makes 8 calls and its judge 4; without the library it makes 7.
const project = await gradedProject({ settings: { agents: { solver: { ...SCRIPTED, maxUsd: 1 } } } });
project.agent.usd = 1;
const GRID = { seed: [1, 2], ablate: "library" };
const sweep = (options, hooks = {}, run = undefined) =>
  project.using((client) => client.sweep(options, hooks), { run });
const statuses = ({ runs }) => runs.map(({ status }) => status);
const paid = () => project.agent.calls.length;

test("what can be refused is refused before any spend", async () => {
  const refused = {
    "--seed: has a number twice": { seed: "1,1" },
    "--k: must be a whole number": { k: "1,0" },
    "would make 120 runs": { seed: "1,2,3,4,5,6", k: "1,2,3,4", ablate: "library,inv,dom,compose" },
    "read each other's lessons": { library: "team" },
    "off in every run already": { library: false, ablate: "library" },
    "--confidence": { confidence: 95 },
  };
  for (const [words, options] of Object.entries(refused)) assert.match(await refusalOf(sweep(options)), words);
  project.write("runs/tasks-sweep-k2/tasks/tax/a/summary.json", "{}");
  assert.match(await refusalOf(sweep({ k: "1,2" })), "holds results, but this store has no run");
  project.addTask("tax/b");
  assert.match(await refusalOf(sweep({ onlyTasks: "tax/b" })), "no task can be graded");
  rmSync(project.path("tasks/tax/b"), { recursive: true });
  const { exitCode, stderr } = await project.cli(["sweep", "--csv", "tasks"]);
  assert.equal([exitCode, stderr], [1, "harness2: tasks: is a folder; name a file in it"]);
  assert.is(paid(), 0);
});

test("one budget covers every run and its judging, across launches, and nothing is paid for twice", async () => {
  const plan = await project.using((client) => client.planSweep(GRID));
  assert.equal(
    plan.runs.map(({ run }) => run.replace("tasks-sweep-", "")),
    ["k1-s1", "k1-no-library-s1", "k1-s2", "k1-no-library-s2"],
  );
  assert.equal([plan.calls.max, plan.judging.questions.max, plan.ceilingUsd], [30, 16, 30]);

  const inJudging = await sweep({ ...GRID, budgetUsd: 21 });
  assert.equal(statuses(inJudging), ["done", "paused", "pending", "pending"]);
  assert.equal([paid(), inJudging.spend.usd], [21, 21]);
  assert.match(inJudging.reason, "$21.00 of the $21.00 budget is spent");

  // Runs of an earlier launch count, although this one does not name them.
  const narrower = await project.cli(["sweep", "--seed", "2", "--budget-usd", "24"]);
  assert.equal([narrower.exitCode, paid()], [3, 24]);
  assert.match(narrower.stderr, "Run 1 of 1: tasks-sweep-k1-s2");
  assert.match(narrower.stdout, "$24.00 of the $24.00 budget is spent");

  const { signal } = new AbortController();
  const left = new Set();
  const onProgress = ({ spend }) => left.add(spend.budgetUsd);
  const whole = await sweep({ ...GRID, budgetUsd: 46 }, { signal, onProgress });
  assert.equal([[...left], getEventListeners(signal, "abort")], [[34, 31, 23, 11], []]);
  assert.equal([whole.status, paid(), whole.spend], ["done", 46, { usd: 46, newUsd: 22, newCalls: 22, budgetUsd: 46 }]);
  assert.equal(
    whole.report.settings.map(({ label, runs, ablation }) => [label, runs.length, ablation?.against]),
    [
      ["k=1", 2, undefined],
      ["k=1, no library", 2, "k=1"],
    ],
  );
  assert.equal((await project.using((client) => client.verify())).faults, []);
});

test("the command ends with the table, and report gives it again by the sweep's name", async () => {
  const files = ["--csv", "t.csv", "--markdown", "t.md", "--html", "t.html"];
  const again = await project.cli(["sweep", "--seed", "1,2", "--ablate", "library", ...files]);
  assert.equal([again.exitCode, paid()], [0, 46]);
  const table = again.stdout.slice(again.stdout.indexOf("2 settings in 4 runs"));
  assert.match(table, /k=1, no library +2 +1 +75\.0% ± 0\.0 +100\.0% ± 0\.0/);
  assert.ok((await project.cli(["report", "tasks-sweep"])).stdout.endsWith(table));
  const read = (name) => readFileSync(project.path(name), "utf8");
  assert.match(read("t.csv"), '"k=1, no library",2,"library","off","finals",2,"command"');
  assert.match(read("t.md"), "| k=1, no library | 2 | 1 | 75.0% ± 0.0 | 100.0% ± 0.0 |");
  assert.match(read("t.html"), "<td>k=1, no library</td>");
});

test("a pause stops the sweep, and a run whose tasks fail does not", async () => {
  let pausing: Promise<unknown> | undefined;
  let isStopping = false;
  project.agent.script = async (call) => {
    pausing ??= project.using((client) => client.pause());
    await until(() => isStopping);
    return fruitScript(call);
  };
  const onEvent = ({ type }) => {
    isStopping ||= type === "launch.stopping";
  };
  assert.equal(statuses(await sweep({ seed: "1,2" }, { onEvent }, "held")), ["paused", "pending"]);
  await pausing;

  project.agent.script = () => ({ exit: 1 });
  const { runs } = await sweep({ seed: "1,2" }, {}, "failing");
  assert.equal(
    runs.map(({ status, notOk }) => [status, ...notOk]),
    Array(2).fill(["done", "tax/a"]),
  );
});

test("the command leaves the settings' library as it is, unless --no-library is given", async () => {
  const own = await gradedProject({ settings: { library: false } });
  const mostCalls = async (...flags) =>
    JSON.parse((await own.cli(["sweep", "--dry-run", "--json", ...flags])).stdout).calls.max;
  assert.is(await mostCalls(), await mostCalls("--no-library"));
});

test.run();
