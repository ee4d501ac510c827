import { appendFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { digestOfBytes } from "../../events/digest.ts";
import { damageBlob } from "../support/damage.ts";
import { names, newServedProject, SCRIPTED } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { countByRole, usual } from "../support/scripted-agent.ts";

const TWO = ["tax/a", "tax/b"];
const FAILS = { exit: 1 };
const SAME_LESSON = { reply: "<cue>c</cue><lesson>l</lesson><evidence>e</evidence>" };
const actions = (plan) => plan.tasks.map(({ action, causes }) => [action, ...causes].join(": "));
const callsOf = (project, task) => countByRole(project.calls.filter((call) => call.task === task));

async function finished(setUp = {}, script = (_call) => undefined) {
  const project = await newServedProject(setUp);
  project.agent.script = script;
  project.agent.usd = 0.01;
  return { project, first: await project.run() };
}

test("with nothing changed there is no call, also after a move, a touch, new prices or other concurrency", async () => {
  const { project, first } = await finished({ tasks: TWO });
  const moved = join(scratch(), "moved project");
  renameSync(project.directory, moved);
  project.directory = moved;
  utimesSync(project.path("tasks/tax/a/input/numbers.txt"), 1, 1);
  project.write("tasks/tax/a/grading/rubric.yaml", "criteria: [{ text: new }]");
  project.configure({ prices: { "anthropic/x": { input: 1, output: 2 } }, leaseSeconds: 11 });
  assert.equal(actions(await project.plan()), ["reused", "reused"]);
  const again = await project.run({ concurrency: 1 });
  assert.equal(project.calls, []);
  assert.equal(
    again.tasks,
    first.tasks.map((task) => ({ ...task, reused: true })),
  );
  assert.equal([again.spend.usd, again.spend.newUsd, again.tasks[0].cost.usd], [0.16, 0, 0.08]);
});

test("resume keeps to the settings' concurrency, and goes on when they are broken", async () => {
  const project = await newServedProject({ tasks: ["art/a", "law/a", "tax/a"], settings: { concurrency: 1 } });
  const resume = (options = {}) => project.using((client) => client.resume({}), options);
  project.agent.script = () => ({ exit: 77 });
  assert.is((await project.run()).status, "paused");
  let [running, most, left] = [0, 0, 4];
  project.agent.script = async () => {
    most = Math.max(most, ++running);
    await setTimeout(300);
    running -= 1;
    return --left > 0 ? undefined : { exit: 77 };
  };
  assert.equal([(await resume()).status, most], ["paused", 1]);

  project.agent.script = () => undefined;
  project.write("harness2.yaml", "concurrency: few\n");
  const warnings = [];
  assert.is((await resume({ onWarning: (line) => warnings.push(line) })).status, "done");
  assert.match(warnings[0], /^The settings cannot be read, so 8 calls are made at once: .*harness2\.yaml:1/);
});

test("an edited select.md costs one call per task and mode where the choice stays, and none at k=1", async () => {
  const { project, first } = await finished({ tasks: TWO, settings: { k: 2, modes: "agg,seq" } });
  await project.run({ k: 1, modes: "parallel" });
  project.write("prompts/select.md", "Choose the best.\n");
  project.configure({ prompts: "prompts" });
  const plan = await project.plan();
  assert.equal(actions(plan), ["will run: select.md changed", "will run: select.md changed"]);
  assert.equal([plan.calls.min, plan.usd.min], [4, 0.04]);
  const again = await project.run();
  assert.equal(countByRole(project.calls), { selector: 4 });
  const [before, after] = [first, again].map(({ tasks }) => tasks[1].modes.sequential);
  assert.equal([after.selection, after.libraryFingerprint], [before.selection, before.libraryFingerprint]);
  assert.is.not(after.promptsDigest, before.promptsDigest);
  const decisions = (await project.events({ task: "tax/a" })).filter(
    ({ data }) => data.generation === 2 && data.call === "parallel/select",
  );
  assert.equal([decisions[0].type, decisions[0].data.reason], ["call.requested", "select.md changed"]);
  await project.run({ k: 1, modes: "parallel" });
  assert.equal(project.calls, []);
});

test("an edited reflect.md redoes later stages only if a lesson changed, and never the bases", async () => {
  const { project } = await finished({ tasks: TWO }, ({ role }) => (role === "reflector" ? SAME_LESSON : undefined));
  project.write("prompts/reflect.md", "Reflect.\n");
  project.configure({ prompts: "prompts" });
  await project.run();
  assert.equal(countByRole(project.calls), { reflector: 2 });
  project.agent.script = usual;
  project.write("prompts/reflect.md", "Reflect again.\n");
  await project.run();
  assert.equal(callsOf(project, "tax/a"), { reflector: 1 });
  assert.equal(callsOf(project, "tax/b"), { proposer: 2, solver: 3, composer: 1, reflector: 1 });
});

test("an edited proposer prompt redoes its own proposal and what follows from it", async () => {
  const { project } = await finished();
  project.write("prompts/propose-domain.md", "Propose.\n");
  project.configure({ prompts: "prompts" });
  await project.run();
  const redone = ["agg1 composer", "agg1 solver", "dom1 proposer", "dom1 solver", "reflect reflector"];
  assert.equal(
    names(project.calls),
    redone.map((name) => `tax/a parallel/${name}`),
  );
});

test("an edited text, a deleted input or an edited base harness redoes the tasks that read it", async () => {
  const { project } = await finished({ tasks: ["law/x", ...TWO] });
  const callsByTask = () => ["law/x", ...TWO].map((id) => project.calls.filter(({ task }) => task === id).length);
  project.write("tasks/tax/a/task.md", "Multiply them.\n");
  assert.equal(actions(await project.plan()), [
    "reused",
    "will run: the task's text changed",
    "may run: the lesson of tax/a may change",
  ]);
  await project.run();
  assert.equal(callsByTask(), [0, 8, 7]);
  assert.equal((await project.events({ task: "tax/b", type: "pass.opened" })).at(-1).data.reasons, [
    "the lesson of tax/a changed",
  ]);
  rmSync(project.path("tasks/tax/b/input/numbers.txt"));
  await project.run();
  assert.equal(callsByTask(), [0, 0, 8]);
  appendFileSync(project.path("harness/system.md"), "Check twice.\n");
  await project.run();
  assert.equal(callsByTask(), [8, 8, 8]);
});

test("a task that failed and now succeeds brings its lesson to later tasks", async () => {
  const { project } = await finished({ tasks: TWO }, ({ task }) => (task === "tax/a" ? FAILS : undefined));
  project.agent.script = usual;
  await project.run();
  assert.equal(callsOf(project, "tax/b"), { proposer: 2, solver: 3, composer: 1, reflector: 1 });
  await project.run();
  assert.equal(project.calls, []);
});

test("a failed re-run leaves no old selection or lesson standing", async () => {
  const { project } = await finished();
  project.agent.script = () => FAILS;
  project.write("tasks/tax/a/task.md", "Another request.\n");
  const summary = await project.run();
  assert.equal([summary.tasks[0].status, summary.tasks[0].modes.parallel?.selection ?? null], ["base-failed", null]);
  assert.equal(Object.keys(project.results(summary)), ["tasks/tax/a/summary.json"]);
});

test("an outage is retried by the next launch, and an edit that was rejected is not", async () => {
  const rejected = ({ workspace }) => writeFileSync(join(workspace, "context/harness/stray.txt"), "x");
  const { project, first } = await finished({}, (call) => {
    if (call.role === "proposer") return call.label === "inv1" ? FAILS : rejected(call);
  });
  project.agent.script = usual;
  const again = await project.run();
  assert.equal([first.tasks[0].status, again.tasks[0].status], ["partial", "ok"]);
  assert.equal(
    project.calls.filter(({ role }) => role === "proposer").map(({ label }) => label),
    ["inv1"],
  );
});

test("a failed probe is kept in a task that ended ok", async () => {
  const { project } = await finished({}, ({ name }) => (name === "tax/a parallel/inv1 solver" ? FAILS : undefined));
  project.write("prompts/reflect.md", "Reflect.\n");
  project.configure({ prompts: "prompts" });
  await project.run();
  assert.equal(countByRole(project.calls), { reflector: 1 });
});

test("a call that was stopped at a limit runs again only once that limit is raised", async () => {
  const agents = (timeoutSeconds) => ({
    solver: {
      kind: "command",
      timeoutSeconds,
      command: [
        "bash",
        "-c",
        '[ "$HARNESS2_LABEL" != base1 ] || [ "$HARNESS2_TIMEOUT_SECONDS" != 1 ] || { echo slow; sleep 600; }; echo 3 | tee output/sum',
      ],
    },
    improver: SCRIPTED,
  });
  const { project } = await finished({ settings: { agents: agents(1) } });
  assert.equal(actions(await project.plan()), ["reused"]);
  project.configure({ agents: agents(60) });
  assert.equal(actions(await project.plan()), ["will run: the solver's timeoutSeconds was raised"]);
  assert.is((await project.run()).tasks[0].status, "ok");
  assert.is(countByRole(project.calls).proposer, 2);
});

test("a finished mode costs nothing when the other failed, or is added later", async () => {
  const { project } = await finished();
  project.agent.script = ({ mode }) => (mode === "sequential" ? FAILS : undefined);
  await project.run({ modes: "parallel,sequential" });
  assert.equal([...new Set(project.calls.map(({ mode }) => mode))], ["sequential"]);
  const summary = await project.run({ modes: "parallel" });
  assert.equal([project.calls, summary.tasks[0].status], [[], "ok"]);
});

test("an agent's changed setting or script redoes that agent's calls alone", async () => {
  const { project } = await finished();
  project.configure({
    agents: { solver: SCRIPTED, selector: { ...SCRIPTED, command: [...SCRIPTED.command, "--careful"] } },
  });
  await project.run();
  assert.equal(countByRole(project.calls), { reflector: 1 });
  appendFileSync(project.path("agent.sh"), "# edited\n");
  await project.run();
  assert.is(project.calls.length, 8);
});

test("a missing or damaged blob of an adopted result is noticed, and that work is redone", async () => {
  const { project, first } = await finished();
  const results = project.results(first);
  await damageBlob(project, first.run, digestOfBytes(results["tasks/tax/a/parallel/output/answer.txt"]));
  assert.equal(actions(await project.plan()), ["will run: a stored result is missing or damaged"]);
  await project.run();
  assert.equal(names(project.calls), ["tax/a parallel/agg1 solver"]);
  await damageBlob(project, first.run, digestOfBytes(results["tasks/tax/a/parallel/harness/memory.md"]), "spoiled");
  await damageBlob(project, first.run, digestOfBytes("1\n2\n"), "a spoiled input");
  rmSync(project.path("runs"), { recursive: true });
  await project.run();
  // The lesson holds the adopted harness too.
  assert.equal(names(project.calls), ["tax/a parallel/agg1 composer", "tax/a parallel/reflect reflector"]);
  assert.equal(project.results(first), results);
});

test("--keep-stale keeps finished tasks and says so, until a launch without it", async () => {
  const { project } = await finished();
  project.write("prompts/reflect.md", "Reflect.\n");
  project.configure({ prompts: "prompts" });
  const kept = await project.run({ keepStale: true });
  assert.equal([project.calls, kept.tasks[0].stale], [[], ["reflect.md changed"]]);
  const fresh = await project.run();
  assert.equal([project.calls.length, fresh.tasks[0].stale], [1, []]);
});

test.run();
