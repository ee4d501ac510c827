import { setTimeout as sleep } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { names, newProject, SCRIPTED } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { allGone, hash } from "../support/scripted-agent.ts";
import { until } from "../support/wait.ts";

const SEED = process.env.CRASH_SEED ?? "1";
const KILLS = 6;
const CONCURRENCY = 2;
const CALLS_PER_TASK = 8;
const tasks = ["law/a", "law/b", "tax/a", "tax/b"];

const randomBelow = (limit, ...draw) => Number.parseInt(hash(SEED, ...draw), 16) % limit;

/** Summaries are left out, since they count the lost attempts. */
const delivered = (results) => Object.entries(results).filter(([path]) => /\/(output|harness)\/|^library\//.test(path));

test("after kill -9 at random moments a run ends as an undisturbed one does, repeating only calls in flight", async () => {
  const calm = await newProject({ tasks });
  const expected = delivered(calm.results(await calm.run()));
  assert.ok(expected.length > 2 * tasks.length);

  const project = await newProject({ tasks, settings: { concurrency: CONCURRENCY } });
  const { calls } = project.agent;
  const env = { ...project.environment(), TMPDIR: scratch("tmp") };
  const launches = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const before = calls.length;
    const running = project.cli(["run"], { env });
    // Every third kill falls in the start-up, the others among the calls.
    const wanted = kill % 3 === 0 ? 0 : 1 + randomBelow(6, kill, "calls");
    await until(() => calls.length >= before + wanted || running.exitCode !== null);
    await sleep(randomBelow(wanted === 0 ? 1200 : 40, kill, "ms"));
    running.kill("SIGKILL");
    const { signal, exitCode, stderr } = await running;
    assert.ok(signal === "SIGKILL" || exitCode === 0, stderr);
    await allGone(calls);
    launches.push(calls.slice(before));
  }
  const summary = await project.run();
  assert.equal(delivered(project.results(summary)), expected);
  assert.equal([...new Set(names(calls))], names(calm.calls));

  const isRepeated = (call) => calls.findLast(({ name }) => name === call.name) !== call;
  for (const made of launches) assert.ok(made.filter(isRepeated).length <= CONCURRENCY, names(made).join());
  const events = await project.events();
  const count = (wanted) => events.filter(({ type }) => type === wanted).length;
  assert.ok(count("call.lost") > 0, "no kill met a call");
  assert.ok(calls.filter(isRepeated).length <= count("call.lost"));
  assert.equal([count("call.reported"), summary.spend.calls], [calm.calls.length, count("call.claimed")]);
});

test("two launches at once duplicate no call", async () => {
  const project = await newProject({ tasks });
  let joined = false;
  project.agent.script = () => until(() => joined).then(() => undefined);
  const launches = [project.cli(["run"]), project.cli(["run"])];
  for (const { stderr } of launches) {
    stderr.on("data", (text) => {
      joined ||= String(text).includes("joining it");
    });
  }
  for (const { exitCode, stderr } of await Promise.all(launches)) assert.is(exitCode, 0, stderr);
  const made = names(project.agent.calls);
  assert.equal([made.length, new Set(made).size], [tasks.length * CALLS_PER_TASK, tasks.length * CALLS_PER_TASK]);
});

test("of two launches at once with different models, one is refused", async () => {
  const project = await newProject({ settings: { agents: { solver: { ...SCRIPTED, model: "openai/one" } } } });
  const launches = ["openai/one", "openai/two"].map((model) => project.cli(["run", "--model", model]));
  const [won, refused] = (await Promise.all(launches)).sort((a, b) => a.exitCode - b.exitCode);
  assert.equal([won.exitCode, refused.exitCode, project.agent.calls.length], [0, 1, CALLS_PER_TASK], refused.stderr);
  assert.match(refused.stderr, /model/);
});

test.run();
