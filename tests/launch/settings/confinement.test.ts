import { test } from "uvu";
import * as assert from "uvu/assert";
import { surroundingsOf } from "../../../services/launch/grade/examination.ts";
import { project, settingsIn } from "./project.ts";

async function solverWith(yaml, files = {}) {
  const directory = project({ "harness2.yaml": `${yaml}\nagents: { solver: { model: anthropic/m } }`, ...files });
  return (await settingsIn(directory)).agents.solver;
}

test("a Dockerfile's context holds neither a .env file nor the tasks' grading", async () => {
  const files = { "eval/Dockerfile": "FROM a", "eval/.env": "KEY=1", "eval/cases/a/rubric.md": "- It says 3." };
  const contextWith = async (tasks) =>
    Object.keys((await solverWith(`tasks: ${tasks}\nenvironment: { dockerfile: eval }`, files)).image.files).sort();
  assert.equal(await contextWith("elsewhere"), ["Dockerfile", "cases/a/rubric.md"]);
  assert.equal(await contextWith("eval/cases"), ["Dockerfile"]);
});

test("a check that failed under one cap is asked again under another", async () => {
  const under = async (megabytes) => surroundingsOf(await solverWith(`environment: { memoryMb: ${megabytes} }`));
  assert.is.not(await under(64), await under(4096));
});

test.run();
