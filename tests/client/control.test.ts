import { existsSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { startLaunch } from "../../services/launch/start.ts";
import { isBeingDriven, loadRun } from "../../services/store/journal/stored-run.ts";
import { withStore } from "../support/damage.ts";
import { startModelServer } from "../support/model-server.ts";
import { names, newServedProject, refusalOf, SCRIPTED } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { allGone } from "../support/scripted-agent.ts";
import { until } from "../support/wait.ts";

const CALLS_PER_TASK = 8;
const RUN = "tasks-command-k1";

/** Keeps both proposers of a task at work until the returned function is called. */
function holdProposers(project) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = () => resolve(undefined);
  });
  project.agent.script = (call) => (call.role === "proposer" ? released : undefined);
  return release;
}

async function heldCalls(project) {
  const held = () => [...project.agent.running].filter(({ role }) => role === "proposer");
  await until(() => held().length === 2);
  return held();
}

async function builtinProject(baseUrl) {
  const agents = { solver: { model: "anthropic/scripted", baseUrl, apiKeyEnv: "TEST_KEY" }, improver: SCRIPTED };
  return newServedProject({ settings: { agents, deliverable: "reply" }, files: { ".env": "TEST_KEY=made-up-key" } });
}

const statusOf = async (project) => (await project.using((client) => client.status())).status;

test("another process lists a run, pauses it with its calls kept, resumes it and deletes it", async () => {
  const project = await newServedProject();
  const release = holdProposers(project);
  const running = project.cli(["run"]);
  await heldCalls(project);
  const listed = JSON.parse((await project.cli(["runs", "--json"])).stdout);
  assert.equal([listed.length, listed[0].run, listed[0].status], [1, RUN, "running"]);
  assert.match(await refusalOf(project.using((client) => client.delete(RUN))), "is running");

  const pausing = project.cli(["pause", "--json"]);
  await until(async () => (await statusOf(project)) === "pausing");
  const started = project.agent.calls.length;
  release();
  assert.equal([(await running).exitCode, JSON.parse((await pausing).stdout).status], [3, "paused"]);
  assert.is(project.agent.calls.length, started);

  assert.is((await project.cli(["resume"])).exitCode, 0);
  assert.is(project.agent.calls.length, CALLS_PER_TASK);
  assert.is((await project.cli(["delete", RUN, "--yes"])).exitCode, 0);
  assert.equal([await project.using((client) => client.runs()), existsSync(project.path("runs", RUN))], [[], false]);
  await project.run();
  assert.is(project.calls.length, CALLS_PER_TASK);
});

test("cancel ends the calls in flight, and only those are made again", async () => {
  const project = await newServedProject();
  holdProposers(project);
  const running = project.run();
  const held = await heldCalls(project);
  const cancelled = await project.cli(["cancel", "--json"]);
  assert.equal([JSON.parse(cancelled.stdout).status, (await running).status], ["cancelled", "cancelled"]);
  await allGone(held);
  project.agent.script = () => undefined;
  assert.is((await project.run()).tasks[0].status, "ok");
  assert.is(project.agent.calls.length, CALLS_PER_TASK + held.length);
});

test("a killed run shows as interrupted, and cancelling it waits for no lease", async () => {
  const project = await newServedProject({ settings: { leaseSeconds: 3600 } });
  holdProposers(project);
  const running = project.cli(["run"], { env: { ...project.environment(), TMPDIR: scratch("tmp") } });
  const held = await heldCalls(project);
  running.kill("SIGKILL");
  await Promise.all([running, allGone(held)]);
  const [listed] = await project.using((client) => client.runs());
  assert.equal([await statusOf(project), listed.status], ["interrupted", "interrupted"]);
  const cancelled = await project.cli(["cancel", "--json"], { timeout: 20_000 });
  assert.is(cancelled.exitCode, 0);
  const { status, spend } = JSON.parse(cancelled.stdout);
  assert.equal([status, spend.calls], ["cancelled", project.agent.calls.length]);
});

test("Ctrl-C exits with 130, leaves no agent process and records what was spent", async () => {
  const project = await newServedProject({ settings: { agents: { solver: { ...SCRIPTED, maxUsd: 1 } } } });
  project.agent.usd = 0.25;
  holdProposers(project);
  const running = project.cli(["run"], { detached: true });
  const held = await heldCalls(project);
  // A terminal signals the whole process group.
  process.kill(-running.pid, "SIGINT");
  assert.is((await running).exitCode, 130);
  for (const { pid } of held) assert.throws(() => process.kill(pid, 0), /ESRCH/);
  const { status, spend } = await project.using((client) => client.status());
  assert.equal([status, spend.calls, spend.byRole.proposer.assumedUsd], ["interrupted", project.agent.calls.length, 2]);
  assert.ok(spend.usd >= 2.25);
});

test("exit 77 pauses the run without burning tasks, and a relaunch goes on", async () => {
  const project = await newServedProject({ tasks: ["art/a", "art/b", "law/a", "tax/a"] });
  project.agent.script = () => ({ exit: 77 });
  const paused = await project.run({ concurrency: 1 });
  assert.is(paused.status, "paused");
  assert.ok(project.calls.length <= 2, names(project.calls).join());
  for (const { status } of paused.tasks) assert.match(status, /^(unfinished|pending)$/);
  project.agent.script = () => undefined;
  const { tasks } = await project.run();
  assert.equal([tasks.map(({ status }) => status).join(), project.calls.length], ["ok,ok,ok,ok", 4 * CALLS_PER_TASK]);
});

test("a 401 pauses the run, and a relaunch with the right key goes on", async () => {
  const { baseUrl, close } = await startModelServer(({ headers }) =>
    headers["x-api-key"] === "right-key" ? { text: "3" } : { status: 401 },
  );
  const project = await builtinProject(baseUrl);
  try {
    const paused = await project.run();
    assert.equal([paused.status, paused.tasks[0].status, project.calls], ["paused", "unfinished", []]);
    assert.match(paused.reason, "401");
    project.write(".env", "TEST_KEY=right-key");
    assert.is((await project.run()).tasks[0].status, "ok");
  } finally {
    await close();
  }
});

test("a rate-limited call is not claimed again before its Retry-After, and uses up no attempt", async () => {
  const limits = [{ status: 429, headers: { "retry-after": "3" } }];
  const { baseUrl, close } = await startModelServer(() => limits.shift() ?? { text: "3" });
  const project = await builtinProject(baseUrl);
  assert.is((await project.run().finally(close)).tasks[0].status, "ok");
  const events = await project.events();
  const limited = events.find(({ data }) => data.outcome?.failure === "rate-limit");
  const again = events.find(({ data }) => data.call === limited.data.call && data.attempt === 2);
  assert.ok(new Date(again.time) - new Date(limited.time) >= 3000);
});

test("a launch whose append fails is not taken for one that is being driven", async () => {
  const project = await newServedProject();
  await project.using((client) => client.run());
  await withStore(project, async (store) => {
    const { journal, record, launch } = await loadRun(store, RUN);
    const append = journal.appendToRun.bind(journal);
    journal.appendToRun = (decide) => append(decide).then(() => Promise.reject(new Error("no acknowledgement")));
    const failure = await startLaunch(store, journal, { pins: launch.pins, fields: launch }).catch(String);
    assert.equal([failure, await isBeingDriven(store, record)], ["Error: no acknowledgement", false]);
  });
});

test.run();
