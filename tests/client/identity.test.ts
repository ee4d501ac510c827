import { existsSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { newProject, newServedProject, refusalOf, SCRIPTED } from "../support/project.ts";
import { filesIn } from "../support/scripted-agent.ts";

function noteLessons(project) {
  const read = {};
  project.agent.script = ({ role, task, workspace }) => {
    if (role !== "composer") return;
    const lessons = Object.entries(filesIn(workspace)).filter(([path]) => path.endsWith("lesson.md"));
    read[task] = lessons.map(([, text]) => /from (\S+)/.exec(text)[1]);
  };
  return read;
}

test("a launch of another experiment is refused with the field and the way out, and --extend adds tasks", async () => {
  const project = await newServedProject({ tasks: ["tax/a", "tax/b"] });
  const pilot = { run: "pilot", maxTasks: 1 };
  await project.run(pilot);
  assert.match(await refusalOf(project.run({ ...pilot, k: 2 })), /k was 1 and is now 2.*--run NAME/);
  assert.match(await refusalOf(project.run({ ...pilot, seed: 4 })), /seed was not set and is now 4/);
  assert.match(await refusalOf(project.plan({ ...pilot, pool: "with-base" })), /pool was finals/);
  assert.match(await refusalOf(project.run({ run: "pilot" })), /also has tax\/b; pass --extend/);
  const extended = await project.run({ run: "pilot", extend: true });
  assert.equal([project.calls.length, ...extended.tasks.map(({ reused }) => reused)], [8, true, false]);
  assert.match(await refusalOf(project.run({ ...pilot, extend: true })), /no longer has tax\/b/);
  project.configure({ agents: { solver: SCRIPTED, improver: { ...SCRIPTED, model: "openai/other" } } });
  assert.match(await refusalOf(project.run({ run: "pilot" })), /improver's model was not set and is now openai\/other/);
  assert.is(project.agent.calls.length, 16);
});

test("a plan records nothing", async () => {
  const project = await newProject();
  const plan = await project.plan({ k: 2, modes: "parallel,sequential" });
  assert.equal([plan.calls, plan.usd], [{ min: 30, max: 30 }, null]);
  assert.not.ok(existsSync(project.path(".harness2")));
  await project.run();
  const before = await project.events();
  await project.plan({ modes: "sequential" });
  assert.equal(await project.events(), before);
});

test("runs share lessons under a name, less a task's own, and a copy outlives the run that it came from", async () => {
  const project = await newServedProject({ tasks: ["tax/a", "tax/b", "tax/c"] });
  const read = noteLessons(project);
  await project.run({ run: "train", library: "taxes", maxTasks: 2 });
  await project.run({ run: "apart", library: "other", onlyTasks: "tax/c" });
  assert.equal(read["tax/c"], []);
  await project.run({ run: "test", library: "taxes", onlyTasks: "tax/b,tax/c" });
  assert.equal([read["tax/b"], read["tax/c"]], [["tax/a"], ["tax/a", "tax/b"]]);
  await project.using((client) => client.delete("train"));
  const resumed = await project.using((client) => client.resume(), { run: "test" });
  assert.equal(
    resumed.tasks.map(({ reused }) => reused),
    [true, true],
  );
});

test("a retired lesson is an event, and the tasks that read it run again without it", async () => {
  const project = await newServedProject({ tasks: ["tax/a", "tax/b"] });
  const read = noteLessons(project);
  await project.run();
  await project.using((client) => client.retire("tax/a"));
  assert.is((await project.events({ type: "entry.retired" })).length, 1);
  assert.equal((await project.plan()).tasks[1].causes, ["the lesson of tax/a is gone"]);
  const summary = await project.run();
  assert.equal([read["tax/b"], summary.tasks[0].reused], [[], true]);
  assert.not.match(project.results(summary)["library/parallel/tax/INDEX.md"], "tax/a");
});

test.run();
