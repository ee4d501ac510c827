// The agents and the model are scripted: these tests show the accounting, never a gain.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { startModelServer } from "../support/model-server.ts";
import { names, newServedProject, refusalOf, SCRIPTED } from "../support/project.ts";
import { usual } from "../support/scripted-agent.ts";

const CALLS_PER_TASK = 8;
const PRICE = { input: 10, output: 100, cacheRead: 1 };

/** Every call may cost a dollar, and does unless a test says otherwise. */
async function dollarProject(tasks, settings = {}) {
  const project = await newServedProject({
    tasks,
    settings: { agents: { solver: { ...SCRIPTED, maxUsd: 1 } }, ...settings },
  });
  project.agent.usd = 1;
  return project;
}

/** The built-in agent solves; the other roles are scripted and free. */
async function builtinProject(baseUrl, maxUsd) {
  const solver = { model: "anthropic/scripted", baseUrl, apiKeyEnv: "TEST_KEY", price: PRICE, maxUsd };
  const agents = { solver, improver: { ...SCRIPTED, maxUsd } };
  const project = await newServedProject({
    settings: { agents, deliverable: "reply" },
    files: { ".env": "TEST_KEY=made-up-key" },
  });
  project.agent.usd = 0;
  return project;
}

test("every role is in one ledger, where free, priced and unknown calls stay apart", async () => {
  const project = await newServedProject();
  const usd = { solver: 0.25, proposer: 0, composer: -1, selector: "Infinity" };
  project.agent.script = (call) => ({ ...usual(call), usd: usd[call.role] });
  const { spend, tasks } = await project.run({ pool: "with-base" });
  assert.equal([spend.usd, spend.calls, spend.freeCalls, spend.unpricedCalls], [1, 9, 2, 3]);
  const byRole = Object.entries(spend.byRole).map(([role, tally]) => [role, tally.usd, tally.unpricedCalls].join(" "));
  assert.equal(byRole, ["composer 0 1", "proposer 0 0", "reflector 0 1", "selector 0 1", "solver 1 0"]);
  assert.equal(tasks[0].cost, { usd: 1, unpricedCalls: 3 });
});

test("a failed attempt is charged, and one that reports no usage is charged its maximum and flagged", async () => {
  const project = await dollarProject(["tax/a"], { retry: { attempts: 3, delaySeconds: 0 } });
  const failures = [{ exit: 1, usd: 0.25 }, { exit: 1 }];
  project.agent.usd = undefined;
  project.agent.script = (call) => (call.role === "composer" && failures.shift()) || { ...usual(call), usd: 0 };
  const { spend, tasks } = await project.run({ budgetUsd: 10 });
  assert.equal([spend.usd, spend.assumedUsd, spend.unpricedCalls, spend.calls], [1.25, 1, 1, CALLS_PER_TASK + 2]);
  assert.equal([tasks[0].status, tasks[0].cost.usd], ["ok", 1.25]);
});

test("calls that always fail, and cost nothing, still come to an end", async () => {
  const project = await dollarProject(["tax/a"], { retry: { attempts: 3, delaySeconds: 0 } });
  project.agent.script = () => ({ exit: 1, usd: 0 });
  const { status, tasks } = await project.run({ budgetUsd: 10 });
  assert.equal([status, tasks[0].status === "ok"], ["done", false]);
  assert.is(project.calls.length, 3 * new Set(names(project.calls)).size);
});

test("many domains racing for the last dollar, in two launchers, never pass the cap", async () => {
  const project = await dollarProject(Array.from({ length: 12 }, (_, index) => `domain${index}/a`));
  const budgetUsd = 6.5;
  let spent = 0;
  let mostAtStake = 0;
  project.agent.script = async (call) => {
    mostAtStake = Math.max(mostAtStake, spent + project.agent.running.size);
    await new Promise((resolve) => setTimeout(resolve, 20));
    spent += 0.25;
    return { ...usual(call), usd: 0.25 };
  };
  const launches = await Promise.allSettled([project.run({ budgetUsd }), project.run({ budgetUsd })]);
  for (const { reason } of launches) if (reason) assert.match(reason.message, "is stopping");
  const { status, spend } = await project.using((client) => client.status());
  assert.equal([status, spend.usd, spent], ["paused", 5.75, 5.75]);
  assert.ok(mostAtStake <= budgetUsd, `$${mostAtStake} was at stake`);
});

test("at the cap the run pauses with exit 3, started tasks first, and a higher cap continues it", async () => {
  const project = await dollarProject(["art/a", "law/a", "tax/a"]);
  const paused = await project.cli(["run", "--budget-usd", "10", "--json"]);
  assert.is(paused.exitCode, 3, paused.stderr);
  assert.match(paused.stderr, /Calls: 24.*maxUsd: \$24.00. Budget: \$10.00/, "the need is stated before the start");
  const summary = JSON.parse(paused.stdout);
  assert.match(summary.reason, "$10.00 of the $10.00 budget is spent");
  const finished = summary.tasks.filter(({ status }) => status === "ok");
  assert.equal([summary.status, summary.spend.usd, finished.length], ["paused", 10, 1]);
  assert.match(project.results(summary)[`tasks/${finished[0].id}/parallel/output/answer.txt`], /^answer /);

  assert.equal([(await project.run({ budgetUsd: 10 })).status, project.calls], ["paused", []]);
  const resumed = await project.cli(["resume", "--budget-usd", "24", "--json"]);
  assert.is(resumed.exitCode, 0, resumed.stderr);
  const { spend, tasks } = JSON.parse(resumed.stdout);
  assert.equal([spend.usd, spend.newUsd, project.agent.calls.length], [24, 14, 3 * CALLS_PER_TASK]);
  assert.is(tasks.map(({ cost }) => cost.usd).join(), "8,8,8", "a result's cost includes what earlier launches paid");
});

test("a budget that is too small for one call buys none, and does not look like success", async () => {
  const project = await dollarProject(["tax/a"]);
  const { status, reason } = await project.run({ budgetUsd: 0.5 });
  assert.equal([status, project.calls], ["paused", []]);
  assert.match(reason, "the next call may cost $1.00; raise --budget-usd");
});

test("a budget with no way to price calls is refused before any spend", async () => {
  const project = await newServedProject({ files: { ".env": "TEST_KEY=made-up-key" } });
  assert.match(await refusalOf(project.run({ budgetUsd: 5 })), /agents\.solver.*set maxUsd/);
  const { baseUrl, requests, close } = await startModelServer(() => ({ text: "3" }));
  project.configure({ agents: { solver: { model: "anthropic/scripted", baseUrl, apiKeyEnv: "TEST_KEY", maxUsd: 1 } } });
  assert.match(await refusalOf(project.run({ budgetUsd: 5 }).finally(close)), /needs a price.*anthropic\/scripted/);
  assert.equal([project.agent.calls, requests, await project.using((client) => client.runs())], [[], [], []]);
});

test("the ledger agrees with the provider's meter, on cached tokens and on calls that fail after paid steps", async () => {
  const usage = { input: 1000, cacheRead: 400, output: 50 };
  let answers = 0;
  let refusals = 0;
  const { baseUrl, close } = await startModelServer(({ toolResults }) => {
    if (toolResults.length > 0 && refusals++ === 0) return { status: 400 };
    answers++;
    return toolResults.length > 0 ? { text: "3", usage } : { tool: "list", args: { path: "input" }, usage };
  });
  const project = await builtinProject(baseUrl, 5);
  project.configure({ retry: { attempts: 2, delaySeconds: 0 } });
  const { spend } = await project.run({ budgetUsd: 100 }).finally(close);
  assert.equal([answers, spend.byRole.solver.calls, spend.unpricedCalls], [9, 5, 0]);
  assert.equal([spend.inputTokens, spend.outputTokens], [9000, 450]);
  assert.is(spend.usd, (answers * (600 * PRICE.input + 400 * PRICE.cacheRead + 50 * PRICE.output)) / 1e6);
});

test("a built-in agent that would go on for ever stops at its maxUsd", async () => {
  const { baseUrl, close } = await startModelServer(({ body }) => {
    return { tool: "list", args: { path: "input" }, usage: { input: 500, output: Math.min(body.max_tokens, 500) } };
  });
  const project = await builtinProject(baseUrl, 0.2);
  await project.run({ budgetUsd: 1 }).finally(close);
  const paid = (await project.events({ type: "call.reported" }))
    .map(({ data }) => data)
    .filter(({ spend }) => spend.usd > 0);
  assert.ok(paid.length > 0);
  for (const { spend, outcome } of paid) assert.equal([outcome.stoppedAt, spend.usd <= 0.2], ["maxUsd", true]);
});

test.run();
