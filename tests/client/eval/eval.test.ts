import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { commandAgent } from "../../../services/agents/command/command-agent.ts";
import { forecastResume } from "../../../services/client/resuming.ts";
import { Session } from "../../../services/client/session.ts";
import { refusalOf, SCRIPTED } from "../../support/project.ts";
import { countByRole } from "../../support/scripted-agent.ts";
import { evalProject, idsUpTo, knowing, play } from "./evals.ts";

const [SIX, TEN] = [idsUpTo(6), idsUpTo(10)];

test("by grades it pays for rollouts alone, reuses them on either side, and replays, verifies and travels", async () => {
  const { project, evaluate } = await evalProject(SIX, { harness: SIX, old: [], newer: SIX.slice(1) });
  project.agent.usd = 0.1;
  const plan = await project.using((client) => client.planEval({ against: "old", repeats: 2 }));
  assert.equal(
    [plan.run, plan.by, plan.calls, project.agent.calls],
    ["tasks-eval", "grades", { min: 24, max: 24 }, []],
  );

  const first = await evaluate({ against: "old", repeats: 2, failOn: "not-better" });
  assert.equal(countByRole(first.calls), { solver: 24 });
  assert.equal(
    [first.verdict, first.gate.failed, first.difference.mean, first.spend.newUsd],
    ["better", false, 1, 2.4],
  );
  assert.equal(
    first.arms.map(({ name, score, usd }) => [name, score, usd]),
    [
      ["candidate", 1, 1.2],
      ["baseline", 0, 1.2],
    ],
  );
  assert.equal(
    new Set(first.calls.map(({ mode, label }) => `${mode} ${label}`)),
    new Set(["eval repeat1", "eval repeat2"]),
  );

  const second = await evaluate({ harness: "newer", against: "harness", repeats: 2, failOn: "not-better" });
  assert.equal(
    [second.calls.length, second.verdict, second.gate.failed, second.gate.broke],
    [12, "within-noise", true, ["sums/t1"]],
  );
  assert.equal(
    [second.arms[1].reused, second.arms[1].oldestRollout, second.spend.usd],
    [12, first.arms[0].oldestRollout, 3.6],
  );
  assert.ok(second.resolution.detectable > 0.1);
  const results = project.results(second);
  assert.equal(
    ["candidate", "baseline"].map((side) => results[`tasks/sums/t1/${side}/repeat2/answer.txt`]),
    ["wrong", "right"],
  );

  rmSync(project.path("runs"), { recursive: true });
  await project.using(async (client) => {
    await client.replay();
    assert.equal([project.results(second), (await client.verify()).faults], [results, []]);
    assert.equal(
      (await client.verdicts("t1")).arms.map(({ score }) => score),
      [0, 1],
    );
    await client.export("eval.tar.gz");
  });
  await project.using(
    async (client) => {
      await client.import("eval.tar.gz");
      const { difference, tasks, arms } = await client.evaluation();
      assert.equal([difference, tasks, arms], [second.difference, second.tasks, second.arms]);
    },
    { run: "copy" },
  );
});

for (const graded of [true, false]) {
  test(`among ten steady tasks, breaking two fails the gate and names them, by ${graded ? "grades" : "selector"}`, async () => {
    const { evaluate } = await evalProject(TEN, { harness: TEN.slice(2), old: TEN }, { graded });
    const { by, verdict, gate, calls, arms, orders } = await evaluate({ against: "old", failOn: "worse" });
    assert.equal(
      [by, verdict, gate.failed, gate.broke],
      [graded ? "grades" : "selector", "within-noise", true, TEN.slice(0, 2)],
    );
    // Equal outputs tie with no call.
    assert.equal(countByRole(calls), { solver: 60, ...(!graded && { selector: 12 }) });
    assert.equal([arms[0].score, orders], graded ? [0.8, null] : [null, { shown: 6, disagreed: 0 }]);
  });
}

test("a harness that crashes the agent scores 0, and tasks that fail on both sides leave no verdict", async () => {
  const { project, evaluate } = await evalProject(SIX, { harness: ["crash"], old: SIX, third: [] });
  const crashes = ({ workspace }) => readFileSync(join(workspace, "harness/system.md"), "utf8").includes("crash");
  project.agent.script = (call) => (crashes(call) ? { exit: 1 } : play(call));
  const crashed = await evaluate({ against: "old", repeats: 1, failOn: "worse" });
  assert.equal(
    [crashed.verdict, crashed.gate.failed, crashed.tasks[0].notes[0].kind],
    ["worse", true, "rollouts-lost"],
  );

  project.agent.script = (call) => (/t[12]$/.test(call.task) ? { exit: 1 } : play(call));
  const { verdict, tooManyLeftOut, gate, tasks } = await evaluate({
    harness: "third",
    against: "none",
    repeats: 1,
    failOn: "worse",
  });
  assert.equal([verdict, tooManyLeftOut, gate.failed], [null, true, false]);
  assert.equal(
    tasks.filter(({ leftOut }) => leftOut).map(({ id }) => id),
    SIX.slice(0, 2),
  );
});

test("an output that makes the check fail scores 0, and a gate left with too few tasks gives no verdict", async () => {
  const five = idsUpTo(5);
  const { project, evaluate } = await evalProject(five, { harness: [], old: five });
  for (const id of five)
    project.write(`tasks/${id}/grading/check`, '#!/bin/sh\nset -e\ngrep -q right "$1/answer.txt"\necho 1\n');
  const gated = { against: "old", repeats: 1, failOn: "worse" };
  const strict = await evaluate(gated);
  assert.equal([strict.arms[0].score, strict.gate.failed], [0, true]);
  project.write("tasks/sums/t1/grading/check", "#!/bin/sh\nexit 1\n");
  const { verdict, tooManyLeftOut } = await evaluate(gated);
  assert.equal([verdict, tooManyLeftOut], [null, true]);
});

test("--fresh that is stopped while it is graded does not pay for its rollouts again", async () => {
  const { evaluate } = await evalProject(idsUpTo(1), { harness: [], old: ["x"] });
  const [options, stop] = [{ against: "old", repeats: 1, fresh: true }, new AbortController()];
  assert.is((await evaluate(options, { signal: stop.signal, onJudging: () => stop.abort() })).status, "interrupted");
  const { status, calls } = await evaluate(options);
  assert.equal([status, calls], ["done", []]);
});

test("a budget pauses it with no verdict, --fresh goes on where it stopped, and resume grades", async () => {
  const ids = idsUpTo(2);
  const settings = { agents: { solver: { ...SCRIPTED, maxUsd: 1 } } };
  const { project, evaluate } = await evalProject(ids, { harness: ids, old: [] }, { settings });
  project.agent.usd = 1;
  const options = { against: "old", repeats: 1 };
  await evaluate(options);
  const paused = await evaluate({ ...options, fresh: true, budgetUsd: 6 });
  assert.equal([paused.status, paused.verdict, paused.calls.length], ["paused", null, 2]);
  assert.is((await evaluate({ ...options, fresh: true, budgetUsd: 7 })).calls.length, 1);
  const { evaluation } = await project.using((client) => client.resume({ budgetUsd: 20 }));
  assert.equal([evaluation.status, evaluation.verdict, evaluation.spend.usd], ["done", "too-few", 8]);
  assert.is((await evaluate(options)).calls.length, 0);
  assert.is((await evaluate({ ...options, fresh: true })).calls.length, 4);
});

test("git:REF is the settings' harness at that commit, and an equal one costs nothing", async () => {
  const ids = idsUpTo(1);
  const { project, evaluate } = await evalProject(ids, { harness: [] });
  const git = (...args) =>
    execa("git", ["-c", "user.name=t", "-c", "user.email=t@example.test", ...args], { cwd: project.directory });
  assert.match(await refusalOf(evaluate({ against: "git:HEAD" })), "in no git repository");
  await git("init", "--quiet");
  await git("commit", "--quiet", "--allow-empty", "-m", "Begin");
  project.write(".gitattributes", "harness export-ignore\n");
  await git("add", "harness", ".gitattributes");
  await git("commit", "--quiet", "-m", "Add a harness");
  const same = await evaluate({ against: "git:HEAD" });
  assert.equal([same.verdict, same.calls], ["unchanged", []]);

  project.write("harness/system.md", knowing(ids));
  const before = await git("status", "--porcelain");
  const { arms } = await evaluate({ against: "git:HEAD", repeats: 1 });
  assert.equal(
    arms.map(({ harness, score }) => [harness, score]),
    [
      ["harness", 1],
      ["git:HEAD", 0],
    ],
  );
  assert.is((await git("diff", "--cached")).stdout, "");
  assert.match(before.stdout, " M harness/system.md");
  assert.match(await refusalOf(evaluate({ against: "git:HEAD~1" })), "HEAD~1 has no folder harness/");
  assert.match(await refusalOf(evaluate({ against: "git:--all" })), 'has no commit "--all"');

  symlinkSync("harness", project.path("current"));
  await git("add", "current");
  await git("commit", "--quiet", "-m", "Add a link");
  rmSync(project.path("current"));
  project.write("next/system.md", knowing(ids));
  symlinkSync("next", project.path("current"));
  project.configure({ harness: "current" });
  const asInHook = { environment: { ...project.environment(), GIT_DIR: project.path(".git") } };
  const linked = await project.using((client) => client.eval({ against: "git:HEAD", repeats: 1 }), asInHook);
  assert.equal(
    linked.arms.map(({ score }) => score),
    [1, 0],
  );
});

test("what could not give an answer is refused before any spend", async () => {
  const { project, evaluate } = await evalProject(idsUpTo(1), { harness: [], old: ["x"] }, { graded: false });
  for (const [options, message] of [
    [{}, "--against: is missing, and sums/t1 has nothing to grade by"],
    [{ against: "old", by: "grades" }, "--by grades: sums/t1 has nothing to grade by"],
    [{ against: "old", failOn: "worse" }, "could never fail"],
    [{ against: "old", failOn: "not-better" }, "could never pass; it takes at least 5"],
    [{ against: "old", failOn: "worse", detach: true }, "remove --detach"],
    [{ against: "old", repeats: 0 }, "--repeats"],
    [{ against: "nowhere" }, "was not found"],
  ])
    assert.match(await refusalOf(evaluate(options)), message);
  project.write("tasks/sums/t1/grading/rubric.yaml", "criteria: [It adds up.]\n");
  project.configure({ agents: { solver: SCRIPTED, judge: { model: "anthropic/claude-sonnet-4-5" } } });
  assert.match(await refusalOf(evaluate({ against: "old" })), "judge: ANTHROPIC_API_KEY is not set");
  assert.equal(project.agent.calls, []);
});

test("resume grades under the budget of the last launch, and not under that of the settings", async () => {
  const settings = { budgetUsd: 100, agents: { solver: { ...SCRIPTED, maxUsd: 1 } } };
  const { project, evaluate } = await evalProject(["sums/t1"], { harness: [] }, { graded: false, settings });
  project.write("tasks/sums/t1/grading/rubric.yaml", "criteria: [{ text: One }, { text: Two }, { text: Three }]");
  project.agent.usd = 1;
  project.agent.script = (call) => (call.role === "judge" ? { reply: "<verdict>pass</verdict>" } : play(call));
  assert.is((await evaluate({ repeats: 1, budgetUsd: 2 })).status, "paused");
  const { status, spend } = await project.using((client) => client.resume());
  assert.equal([status, spend.usd], ["paused", 2]);
});

test("between its rollouts and their grading an eval is running, cannot be deleted, and can be cancelled", async () => {
  const { project } = await evalProject(["sums/t1"], { harness: [] }, { graded: false });
  project.write("tasks/sums/t1/grading/rubric.yaml", "criteria: [It adds up.]");
  project.agent.script = (call) => (call.role === "judge" ? cancelling.then(() => ({ reply: "" })) : play(call));
  let [isRolledOut, seen, cancelling] = [false];
  const other = await project.connect();
  // The judge is looked at once more just before grading is launched.
  async function missing() {
    if (!isRolledOut || seen) return [];
    seen = [(await other.status()).status, await refusalOf(other.delete("tasks-eval"))];
    cancelling = other.cancel();
    return [];
  }
  const onEvent = ({ type }) => {
    isRolledOut ||= type === "launch.ended";
  };
  const agents = { command: { ...commandAgent, missing } };
  const result = await project.using((client) => client.eval({ repeats: 1 }, { onEvent }), { agents });
  const { judging } = await cancelling.finally(() => other.close());
  assert.equal([seen[0], result.status, judging.status], ["running", "cancelled", "cancelled"]);
  assert.match(seen[1], "is running");
});

test("the forecast of a resumption says that grading follows only where grades decide", async () => {
  const { project, evaluate } = await evalProject(["sums/t1"], { harness: [], old: ["x"] });
  const session = new Session(await project.using(async (client) => client.location), project.directory, {});
  const said = [];
  try {
    for (const by of ["grades", "selector"]) {
      const { run } = await evaluate({ against: "old", repeats: 1, by });
      said.push((await forecastResume(session, run)).isGradedAfter);
    }
  } finally {
    await session.close();
  }
  assert.equal(said, [true, false]);
});

test("explain tells which calls were made or reused, and what came of each", async () => {
  const ids = idsUpTo(1);
  const { project, evaluate } = await evalProject(ids, { harness: ids, old: [], newer: ["x"] }, { graded: false });
  await evaluate({ against: "old", repeats: 1 });
  await evaluate({ harness: "newer", against: "harness", repeats: 1 });
  const { status, arms, pass } = await project.using((client) => client.explain("t1"));
  assert.equal([status, arms, pass.generation], ["ok", [], 2]);
  assert.equal(
    pass.calls.map(({ id, reusedFrom, outcome }) => [id, reusedFrom, outcome]),
    [
      ["candidate/repeat1", null, "delivered"],
      ["baseline/repeat1", 1, "delivered"],
      ["repeat1/order1", 1, "chose B: It adds up."],
      ["repeat1/order2", 1, "chose A: It adds up."],
    ],
  );
  const { stdout } = await project.cli(["explain", "t1"]);
  assert.match(stdout, /^sums\/t1 in run tasks-eval: ok.*baseline\/repeat1: .*reused from pass 1.*outcome: delivered/s);
});

test.run();
