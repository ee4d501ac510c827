// The agents are scripted, so these show what each is given and never a gain.
import { readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { newProject, refusalOf } from "../../support/project.ts";
import { filesIn } from "../../support/scripted-agent.ts";
import { writeJobBench, writeLab } from "./fixtures.ts";

const GRADING_TEXT =
  /hidden defect|lapsed before|Reconciles the|Gives 417|the gap in clerks|both axes for|card of clerks|rates that clerks/;

async function watchedProject() {
  const project = await newProject();
  project.agent.script = (call) => {
    call.files = filesIn(call.workspace);
  };
  return project;
}

for (const { bench, tasks, harness, wording } of [
  {
    bench: "lab",
    tasks: writeLab(undefined, { ids: ["tax/lease/scenario-01"] }),
    harness: /You are a lawyer/,
    wording: /legal assignments/,
  },
  {
    bench: "jb",
    tasks: writeJobBench(undefined, { ids: ["clerks/task1"] }),
    harness: /office work/,
    wording: /many occupations/,
  },
]) {
  test(`${bench} runs on its own harness and wording, and no agent is given grading text`, async () => {
    const project = await watchedProject();
    const summary = await project.run({ bench, tasks });
    assert.is(summary.run, `${bench}-command-k1`);
    assert.is(summary.tasks.map(({ status }) => status).join(), "ok");
    assert.match(project.calls[0].files["harness/system.md"], harness);
    assert.match(project.calls.find(({ role }) => role === "proposer").prompt, wording);
    assert.match(JSON.stringify(filesIn(tasks)), GRADING_TEXT);
    for (const { prompt, files, name } of project.calls) {
      assert.not.match(prompt + JSON.stringify(files), GRADING_TEXT, name);
    }
  });
}

test("writing a LAB task's results leaves alone those of a task inside it", async () => {
  const project = await newProject();
  const options = { bench: "lab", tasks: writeLab(undefined, { ids: ["tax/lease", "tax/lease/scenario-01"] }) };
  const { run } = await project.run(options);
  const inner = project.path("runs", run, "tasks/tax/lease/scenario-01/parallel/output/answer.txt");
  // A file that was removed and written again would have a new date.
  utimesSync(inner, 0, 0);
  await project.run(options);
  assert.is(statSync(inner).mtimeMs, 0);
});

test("under LAB a harness that no longer names the reader is not run", async () => {
  const project = await newProject();
  const harnesses = [];
  project.agent.script = ({ role, workspace }) => {
    if (role === "solver") harnesses.push(readFileSync(join(workspace, "harness/system.md"), "utf8"));
    if (role !== "composer") return undefined;
    writeFileSync(join(workspace, "context/harness/system.md"), "Write to output/.\n");
    return { reply: "<notes>Shorter.</notes>" };
  };
  const options = { bench: "lab", tasks: writeLab(), onlyTasks: "late-filing" };
  const { tasks } = await project.run(options);
  assert.ok(tasks[0].modes.parallel.stages.some(({ fellBack, error }) => fellBack && /read-doc/.test(error)));
  assert.ok(harnesses.length > 0 && harnesses.every((text) => text.includes("read-doc")));
  assert.match(await refusalOf(project.plan({ ...options, harness: "harness" })), /output\/|read-doc/);
});

test.run();
