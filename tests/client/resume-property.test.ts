import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { newServedProject } from "../support/project.ts";
import { until } from "../support/wait.ts";

const TASKS = ["tax/a", "tax/b"];
const PROMPTS = ["propose-invariant", "propose-domain", "compose", "select", "reflect"].map(
  (name) => `prompts/${name}.md`,
);
const FILES = [
  ...PROMPTS,
  ...TASKS.map((id) => `tasks/${id}/task.md`),
  "tasks/tax/a/input/numbers.txt",
  "harness/system.md",
];
const RUNS = Number(process.env.HARNESS2_PROPERTY_RUNS ?? 2);

/** Few versions, so that an edit is often undone by a later one. */
const edit = fc.record({ file: fc.constantFrom(...FILES), version: fc.nat(2) });
const launch = fc.record({ edits: fc.array(edit, { maxLength: 2 }), killAtCall: fc.option(fc.nat(20), { freq: 2 }) });

/** What a user takes away, less the summaries, which tell what the detours cost. */
function delivered(results) {
  return Object.entries(results).filter(([path]) => !path.endsWith("summary.json"));
}

async function launchOnce(project, killAtCall) {
  const before = project.agent.calls.length;
  const running = project.cli(["run"]);
  project.agent.script = ({ role, task }) => {
    if (project.agent.calls.length - before - 1 === killAtCall) running.kill("SIGKILL");
    // The usual selector quotes all that it saw, and an editor who reads a library would see that reason.
    if (role === "selector") return { reply: `<why>fits</why><choice>${task === "tax/a" ? "A" : "B"}</choice>` };
  };
  const { exitCode, signal, stderr } = await running;
  assert.ok(exitCode === 0 || signal === "SIGKILL", stderr);
  await until(() => project.agent.running.size === 0);
  return project.agent.calls.slice(before);
}

test("after any edits and crashes a run delivers what a fresh one does, and every promised reuse happens", async () => {
  const property = fc.asyncProperty(fc.array(launch, { minLength: 2, maxLength: 3 }), async (launches) => {
    const settings = { k: 2, prompts: "prompts" };
    const files = { "prompts/select.md": "Select.\n" };
    const project = await newServedProject({ tasks: TASKS, settings, files });
    for (const { edits, killAtCall } of [
      { edits: [], killAtCall: null },
      ...launches,
      { edits: [], killAtCall: null },
    ]) {
      for (const { file, version } of edits) {
        files[file] = `Version ${version}.\n`;
        project.write(file, files[file]);
      }
      const plan = await project.plan();
      const calls = await launchOnce(project, killAtCall);
      for (const { id, action, calls: range } of plan.tasks) {
        const made = calls.filter(({ task }) => task === id).length;
        assert.ok(
          made <= (action === "reused" ? 0 : range.max),
          `${id} was planned as ${action} and made ${made} calls`,
        );
      }
    }
    const fresh = await newServedProject({ tasks: TASKS, settings, files });
    await launchOnce(fresh, null);
    const run = { run: "tasks-command-k2" };
    assert.equal(delivered(project.results(run)), delivered(fresh.results(run)));
  });
  await fc.assert(property, { seed: 20260, numRuns: RUNS, endOnFailure: true });
});

test.run();
