// The agents are scripted, so these show what each is given and never a gain.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { newProject, refusalOf } from "../support/project.ts";
import { filesIn } from "../support/scripted-agent.ts";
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
    tasks: writeLab(undefined, { ids: ["tax/lease", "tax/lease/scenario-01"] }),
    harness: /You are a lawyer/,
    wording: /legal assignments/,
  },
  {
    bench: "jb",
    tasks: writeJobBench(undefined, { ids: ["clerks/task1", "clerks/task2"] }),
    harness: /office work/,
    wording: /many occupations/,
  },
]) {
  test(`${bench} runs on its own harness and wording, and no agent is given grading text`, async () => {
    const project = await watchedProject();
    const summary = await project.run({ bench, tasks });
    assert.is(summary.run, `${bench}-command-k1`);
    assert.is(summary.tasks.map(({ status }) => status).join(), "ok,ok");
    assert.match(project.calls[0].files["harness/system.md"], harness);
    assert.match(project.calls.find(({ role }) => role === "proposer").prompt, wording);
    assert.match(JSON.stringify(filesIn(tasks)), GRADING_TEXT);
    for (const { prompt, files, name } of project.calls) {
      assert.not.match(prompt + JSON.stringify(files), GRADING_TEXT, name);
    }
    // One of the LAB tasks lies inside the other, and so do its results.
    await project.run({ bench, tasks });
    const results = project.results(summary);
    for (const { id } of summary.tasks) assert.ok(results[`tasks/${id}/parallel/output/answer.txt`], id);
  });
}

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
