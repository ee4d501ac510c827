import { test } from "uvu";
import * as assert from "uvu/assert";
import { names, newServedProject } from "../support/project.ts";
import { countByRole, filesIn } from "../support/scripted-agent.ts";

test("the control adds 3k base rollouts and one blind selection among 4k, and repeats nothing", async () => {
  const project = await newServedProject({ settings: { k: 2 } });
  await project.run();
  let shown = [];
  project.agent.script = (call) => {
    if (call.role === "selector")
      shown = Object.keys(filesIn(call.workspace)).filter((path) => /candidates\/\w\.md$/.test(path));
  };
  const summary = await project.run({ control: "best-of-n" });
  assert.equal(countByRole(project.calls), { solver: 6, selector: 1 });
  assert.equal(
    names(project.calls).slice(0, 6),
    [3, 4, 5, 6, 7, 8].map((n) => `tax/a base/base${n} solver`),
  );
  assert.is(shown.length, 8);
  const [{ status, control }] = summary.tasks;
  assert.equal([status, control.ok], ["ok", true]);
  assert.match(control.label, /^base[1-8]$/);
  assert.ok(project.results(summary)[`${control.output}/answer.txt`]);
  await project.run({ control: "best-of-n" });
  assert.is(project.calls.length, 0);
});

test("a failed selection of the control leaves the task partial, and only it is retried", async () => {
  const project = await newServedProject({ settings: { control: "best-of-n" } });
  project.agent.script = ({ role }) => (role === "selector" ? { reply: "both are fine" } : undefined);
  const [task] = (await project.run()).tasks;
  assert.is(task.status, "partial");
  assert.match(task.errors[0], "best-of-n/select");
  project.agent.script = () => undefined;
  assert.is((await project.run()).tasks[0].status, "ok");
  assert.equal(countByRole(project.calls), { selector: 1 });
});

test.run();
