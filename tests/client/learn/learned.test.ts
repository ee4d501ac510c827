import { existsSync, readFileSync, rmSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { learnAccountOf } from "../../../services/outputs/learn/sections.ts";
import { refusalOf } from "../../support/project.ts";
import { filesIn } from "../../support/scripted-agent.ts";
import { add, GOOD, ids, isDistil, learnProject, play } from "./learnings.ts";

const [TRAIN, TEST] = [ids("train", 2), ids("unseen", 5)];
const world = await learnProject(TRAIN, TEST, { graded: true });
const { project, using } = world;
const results = (folder = "") => filesIn(project.path("runs/tasks-learn", folder));
const keptAside = () => Object.values(filesIn(project.path("runs/tasks-learn@kept"))).sort();
const learn = (hooks = {}) => world.learn({ candidates: 1 }, hooks);
const apply = (options = {}) =>
  using((client) => client.applyLearned({ to: "harness", confirm: () => true, ...options }));
const said = (result) => JSON.stringify(learnAccountOf(result, { results: "runs", now: 0 }));

function distilling(call) {
  if (!isDistil(call)) return undefined;
  add(call, GOOD);
  return { reply: "<notes>- Ask @octocat <img src=x> of #12. Tasks: sums/train2</notes>" };
}

test("a pause between two steps holds, and an unfinished learning is taken for nothing else", async () => {
  world.script = distilling;
  const seen = [];
  const result = await using(async (client) => {
    let pausing: Promise<{ status: string }> | undefined;
    const onEvent = ({ type }) => {
      if (type !== "launch.ended" || !world.calls.length || pausing) return;
      pausing = client.pause();
    };
    const result = await client.learn({ candidates: 1, repeats: 1 }, { onEvent });
    seen.push((await pausing).status, (await client.status()).status, (await client.runs())[0].status);
    return result;
  });
  assert.equal([result.status, ...seen], ["paused", "paused", "paused", "paused"]);
  await using(async (client) => {
    assert.is((await client.runs())[0].tasks, TRAIN.length + TEST.length);
    const refused = [() => client.library(), () => client.evaluation()];
    for (const ask of [
      ...refused,
      () => client.report(),
      () => client.judge(),
      () => client.apply("train1", { to: "x" }),
    ])
      assert.match(await refusalOf(ask()), "was made by learn");
    assert.match(await refusalOf(client.explain("unseen1")), "sums/unseen1: has not been taken up");
    assert.equal([(await client.replay()).status, results()], ["paused", {}]);
  });
  assert.match(await refusalOf(apply({ unproven: true })), "is paused, so it has no learned harness yet");
});

test("its results are the test's tasks and learned/, and replay gives the same bytes", async () => {
  assert.is((await learn()).verdict, "better");
  const written = results();
  assert.is(written["learned/harness/guardrails.md"], `${GOOD}\n`);
  assert.match(written["learned/harness.diff"], `+++ b/guardrails.md\n@@ -0,0 +1,1 @@\n+${GOOD}\n`);
  assert.match(written["learned/report.md"], "- Ask `@octocat` `<img` `src=x>` of `#12`. (from 1 task: sums/train2)");
  assert.match(written["learned/report.md"], /^## Better.*5 won.*Cost per task.*Learning cost/s);
  assert.equal(
    Object.keys(written).filter((path) => path.endsWith("summary.json")),
    TEST.map((id) => `tasks/${id}/summary.json`),
  );
  await using((client) => client.replay({ out: "again" }));
  assert.equal(filesIn(project.path("again")), written);
});

test("explain tells of a training task's practice, though the race came after it, and of a test task's calls", async () => {
  const { task, status, arms } = await using((client) => client.explain("train1"));
  assert.equal(
    [task, status, arms.map(({ arm, delivered, reflection }) => [arm, delivered, reflection.lesson.lesson])],
    ["sums/train1", "ok", [["parallel", [], "Drop repeats."]]],
  );
  const { stdout } = await project.cli(["explain", "train1"]);
  assert.match(stdout, /^sums\/train1 in run tasks-learn: ok.*changed guardrails\.md/s);
  const { pass } = await using((client) => client.explain("unseen1"));
  assert.equal(
    pass.calls.slice(0, 2).map(({ id, outcome }) => `${id} ${outcome}`),
    ["candidate/repeat1 delivered", "baseline/repeat1 delivered"],
  );
});

test("apply warns of a portable harness at the top of a project that keeps its own in a folder", async () => {
  project.configure({ harness: "harness" });
  const warnings = [];
  const preview = (layout) =>
    project.using((client) => client.applyLearned({ to: ".", layout, confirm: () => false }), {
      onWarning: (line) => warnings.push(line),
    });
  assert.equal([(await preview("codex")).changed, warnings], [["AGENTS.md"], []]);
  await preview(undefined);
  assert.match(warnings.join(), "keeps its harness in another folder; pass --to harness,");
});

test("report and judge work on its test, and the report follows a regrade", async () => {
  await using(async (client) => {
    assert.equal(
      (await client.report()).arms.map(({ name, score }) => `${name} ${score}`),
      ["baseline 0", "candidate 1"],
    );
    assert.is((await client.verdicts("unseen1")).task, "sums/unseen1");
    world.script = ({ role }) => role === "judge" && { reply: "<verdict>pass</verdict>" };
    assert.is((await client.judge({ regrade: true })).newCalls, 2 * TEST.length);
  });
  assert.match(results("learned")["report.md"], /^## Within noise/);
  assert.equal(keptAside(), []);
});

test("a harness that is not shown to be better is written only when that is asked for", async () => {
  assert.match(await refusalOf(apply()), "its verdict is within-noise; to write it all the same, add --unproven");
  const { changed, verdict } = await apply({ to: "elsewhere", unproven: true });
  assert.equal([verdict, changed], ["within-noise", ["guardrails.md", "system.md"]]);
});

test("a later launch replaces learned/, keeps the user's files aside, and says that the test was used before", async () => {
  world.script = distilling;
  // The same outputs would keep the verdicts of the judge that passed everything.
  await using((client) => client.judge({ regrade: true }));
  project.write("runs/tasks-learn/learned/report.md", "my edit");
  project.write("runs/tasks-learn/learned/harness/mine.md", "my file");
  rmSync(project.path("harness"), { recursive: true });
  project.write("harness/CLAUDE.md", "Work well.\n");
  const result = await learn();
  assert.match(said(result), "This run has tested 2 different harnesses");
  assert.match(said({ ...result, isCutShort: true }), "no room for the rounds after round 1");
  assert.equal(keptAside(), ["my edit", "my file"]);
  const { changed, diff } = await apply();
  assert.equal([changed, diff], [["CLAUDE.md"], results("learned")["harness.diff"]]);
  assert.match(readFileSync(project.path("harness/CLAUDE.md"), "utf8"), new RegExp(`^Work well.*${GOOD}`, "s"));
  await using((client) => client.delete("tasks-learn"));
  assert.not(existsSync(project.path("runs/tasks-learn")));
});

test("where the candidates lose it says that, and there is no test to report on", async () => {
  project.write("harness/CLAUDE.md", "Work well.\n");
  world.script = (call) => (call.role === "judge" ? undefined : play(call));
  assert.match(said(await learn()), "Unchanged: no candidate beat your harness in the race");
  assert.match(await refusalOf(using((client) => client.report())), "had no new harness to test");
  assert.equal(results(), {});
});

test.run();
