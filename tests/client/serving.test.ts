import { test } from "uvu";
import * as assert from "uvu/assert";
import { newProject, refusalOf } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { countByRole } from "../support/scripted-agent.ts";
import { until } from "../support/wait.ts";

/** Starts a long-lived command away from the project's files, and waits for its ready line. */
async function started(project, args, env = project.environment()) {
  const process = project.cli([...args, "--home", project.path(".harness2"), "--health", "0"], { cwd: scratch(), env });
  let said = "";
  process.stderr.on("data", (chunk) => {
    said += chunk;
  });
  await until(() => /Serving|Ready/.test(said));
  const stop = async () => process.kill("SIGTERM") && (await process).exitCode;
  return { stop, said: () => said, health: /http\S+healthz/.exec(said)[0] };
}

test("--detach with no serve is refused before anything is launched", async () => {
  const project = await newProject();
  assert.match(await refusalOf(project.run({ detach: true })), /no "harness2 serve" is live/);
  assert.equal(await project.using((client) => client.runs()), []);
});

test("a detached run is finished by two coordinators and by workers that join and drain on the way", async () => {
  const project = await newProject({ tasks: ["tax/a", "tax/b"] });
  const serves = await Promise.all([started(project, ["serve"]), started(project, ["serve"])]);
  const client = await project.connect();
  const { SCRIPT_ADDRESS: _, ...keyless } = project.environment();
  const unfit = await started(project, ["worker"], keyless);
  assert.is((await project.cli(["run", "--detach"])).exitCode, 0);
  const unserved = async (pattern) => pattern.test((await client.status()).unserved.join());
  await until(() => unserved(/no worker offers the solver.*cannot take it: SCRIPT_ADDRESS/));
  assert.match((await project.cli(["status"])).stdout, /WORKER +CALLS.*Waiting: no worker offers the solver/s);

  let drained = Promise.resolve();
  const solver = await started(project, ["worker", "--roles", "solver", "--concurrency", "1"]);
  await until(() => unserved(/no worker offers the proposer/));
  assert.equal(Object.keys(countByRole(project.agent.calls)), ["solver"]);
  for (const { health } of [serves[0], solver]) assert.is((await fetch(health)).status, 200);
  let successor = Promise.resolve();
  project.agent.script = async ({ name }) => {
    if (name !== "tax/a parallel/inv1 solver") return;
    drained = solver.stop();
    await until(() => /Draining/.test(solver.said()));
    successor = started(project, ["worker"]);
  };
  const others = await started(project, ["worker", "--roles", "improver,reflector"]);

  await until(async () => (await client.status()).status === "done");
  const { tasks, spend } = await client.status();
  assert.equal([tasks.map(({ status }) => status), project.agent.calls.length, spend.calls], [["ok", "ok"], 16, 16]);
  await client.close();
  const codes = await Promise.all([drained, ...[unfit, others, await successor, ...serves].map(({ stop }) => stop())]);
  assert.equal(codes, [0, 0, 0, 0, 0, 0]);
});

test.run();
