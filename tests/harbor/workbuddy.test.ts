// The bridge, with Harbor's real classes and a real container. WorkBuddy's class is in no package registry, so a stand-in
// calls the plugin here; tests/bench/workbuddy.ts runs the real one.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import * as assert from "uvu/assert";
import { workBuddyRecipe } from "../../services/agents/toolkit/workbuddy.ts";
import { scoreIn } from "../../services/roles/solver/verifier/workbuddy/score.ts";
import { harborPython, needsHarbor } from "../support/harbor-python.ts";
import { findProgram, unlessMissing } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { writeFiles } from "../tasks/benchmarks/fixtures.ts";
import { workBuddyProject } from "./workbuddy-project.ts";

const test = unlessMissing(needsHarbor(), ["podman", "bwrap"].filter((name) => !findProgram(name)).join(", "));

const STAND_IN = `
import runpy
from harbor.models.verifier.result import VerifierResult
from harbor.verifier.base import BaseVerifier

class CompositeVerifier(BaseVerifier):
    async def verify(self):
        await runpy.run_path(self.task.task_dir / "../../shared/verifier/plugin.py")["verify"](self)
        return VerifierResult(rewards={"reward": 7, "tests_total": 4})
`;

const PLUGIN = `
import os, pathlib

async def verify(verifier):
    there, here = verifier.environment, verifier.trial_paths.verifier_dir
    async def said(command, **how):
        return (await there.exec(command, **how)).stdout
    print("this is no request")
    if verifier.task.short_name == "broken":
        (here / "score.json").write_text('{"reward": 1}')
        raise ValueError("a fault of the plugin")
    assert not os.path.exists(pathlib.Path(verifier.override_env["PROJECT"], "harness2.yaml")) and "UNGRANTED" not in os.environ
    await there.upload_dir(verifier.task.paths.tests_dir, "/tests")
    await there.upload_file(verifier.task.paths.instruction_path, "/tests/more/asked")
    assert await said("ls /tests /logs/verifier") == "/logs/verifier:\\n\\n/tests:\\nmore\\ntest.sh\\n"
    assert await said("id -u; echo $A $PWD >&2", env={"A": "é"}, cwd="/tests") == "77\\né /tests\\n"
    assert (await there.exec("exit $(( $(id -u) + 3 ))", user="root")).return_code == 3
    server = await said("sleep 100 >/dev/null 2>&1 & echo $!")
    try:
        await there.exec("sleep 100", timeout_sec=0.2)
        assert False
    except RuntimeError:
        assert (await there.exec(f"kill -0 {server}")).return_code == 0
    await there.download_file("/workspace/answer.txt", here / "given")
    await there.download_dir("/workspace", "all")
    assert os.listdir("all") == ["answer.txt"]
    await there.exec("""cd /logs/verifier; grep -q 77 given && rm given && echo '{"reward": 7, "overall": 0.75}' > score.json""")
    assert not (here / "given").exists()
`;

function standInToolkit(): string {
  const python = execFileSync(harborPython(), ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
  const folder = scratch("toolkits");
  const [harbor, verifier] = workBuddyRecipe().requirements;
  writeFiles(`${folder}/wb`, {
    "installed.txt": `${harbor}\nworkbuddy-bench @ ${verifier}\n`,
    "lib/workbuddy_bench/judge.py": STAND_IN,
    "bin/python3": `#!${python}\nimport runpy, sys\nsys.path.append("${folder}/wb/lib")\nrunpy.run_path(sys.argv[-1])\n`,
  });
  chmodSync(`${folder}/wb/bin/python3`, 0o755);
  return folder;
}

test("a score is the first share that is in range, or else the share of tests", () => {
  for (const [json, score] of [
    [{ reward: 0, overall: 1 }, 0],
    [{ reward: 1.5, overall: true, test_pass_rate: 0.25 }, 0.25],
    [{ reward: "1", tests_passed: 3, tests_total: 4 }, 0.75],
    [{ tests_passed: 5, tests_total: 4 }, 1],
    [{ tests_passed: 0, tests_total: 0 }, undefined],
    [[], undefined],
  ])
    assert.is(scoreIn(json), score);
});

test("a plugin drives the container from a sandbox, and without the toolkit nothing starts", async () => {
  const variables = { HARNESS2_TOOLKITS_DIR: scratch("none"), UNGRANTED: "a secret", PROJECT: "" };
  const planting = "id -u > answer.txt; echo '{\"reward\": 1}' > /logs/verifier/score.json";
  const tasks = { whole: { "solution/solve.sh": planting }, broken: {} };
  const { project, scoresOf } = await workBuddyProject("code", PLUGIN, tasks, variables);
  project.configure({ verifier: { env: ["PROJECT"] } });
  const findings = await project.using((client) => client.check({ solver: "oracle" }));
  assert.match(findings.find(({ name }) => name === "container").detail, "harness2 setup wb --toolkit-only");

  Object.assign(variables, { HARNESS2_TOOLKITS_DIR: standInToolkit(), PROJECT: project.directory });
  const scores = await scoresOf("oracle");
  const shown = async (task) => (await project.cli(["judge", "--run", "oracle", "--show", task])).stdout;
  assert.equal(scores, { broken: "the verifier exited with code 1", whole: 0.75 }, await shown("whole"));
  assert.match(await shown("broken"), "a fault of the plugin");
  const delivered = Object.keys(project.results({ run: "oracle" })).filter((path) =>
    path.includes("/whole/candidate/"),
  );
  assert.equal(
    delivered.map((path) => path.split("repeat1/")[1]),
    ["changed/answer.txt"],
  );
});

test.run();
