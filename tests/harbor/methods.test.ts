// The methods on Harbor tasks. Every agent is scripted, so this shows wiring, never a gain.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { freePort } from "../support/ports.ts";
import { needs } from "../support/programs.ts";
import { SCRIPTED } from "../support/project.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { until } from "../support/wait.ts";
import { harborProject, PASSES_IF } from "./tasks.ts";

const test = needs("podman");

/** It leaves the same file whatever its harness says, so only the verifier can tell its rollouts apart. */
const SOLVER = "echo tried > note.txt; if grep -qs SWITCH harness/memory.md; then touch /etc/switch; fi";
const task = (name) => ({
  "instruction.md": `Turn on the switch of ${name}.\n`,
  "tests/test.sh": `${PASSES_IF("[ -e /etc/switch ]")}echo VERIFIER_MARK\n`,
});

async function projectOf(names, settings = {}, listen = undefined) {
  const agents = { solver: { command: ["sh", "-c", SOLVER] }, improver: SCRIPTED };
  const project = await harborProject(Object.fromEntries(names.map((name) => [name, task(name)])), {
    settings: { agents, ...settings },
    listen,
  });
  const seen = [];
  project.agent.script = ({ role, workspace, prompt }) => {
    seen.push(prompt + JSON.stringify(filesIn(workspace)));
    if (role === "selector") return { reply: "<why>Alike.</why><choice>A</choice><refine>yes</refine>" };
    if (role === "reflector") return undefined;
    appendFileSync(join(workspace, "context/harness/memory.md"), "Mind the SWITCH.\n");
    return { reply: "<notes>One line.</notes>" };
  };
  return { project, seen };
}

test("run grades the chosen rollout by its own reward, and no other role sees the verifier", async () => {
  const { project, seen } = await projectOf(["a"]);
  assert.is((await project.run()).tasks[0].status, "ok");
  const { arms } = (await project.using((client) => client.judge())).tasks[0];
  assert.equal([arms.base.score, arms.parallel.score], [0, 1]);
  assert.match(seen[0], "changed/note.txt");
  assert.not.match(seen.join() + JSON.stringify(await project.events()), /VERIFIER_MARK|reward\.txt|"rewards"/);
});

test("only a worker that may read grading material takes such a rollout", async () => {
  const { project } = await projectOf(["a"], {}, { address: `127.0.0.1:${await freePort()}` });
  const stop = new AbortController();
  const workerAs = (role) => {
    const said = [];
    const worker = project.cli(["worker", "--credentials", project.path(`.harness2/access/${role}.json`)], {
      cancelSignal: stop.signal,
    });
    worker.stderr.on("data", (text) => said.push(text));
    return { worker, said };
  };
  const launch = project.cli(["eval", "--repeats", "1", "--concurrency", "0", "--json"]);
  const plain = workerAs("worker");
  await until(() => plain.said.join("").includes("passing over the solver: it needs a judge's credentials"));
  const trusted = workerAs("judge");
  const { stdout, stderr } = await launch;
  stop.abort();
  await Promise.all([plain.worker, trusted.worker]);
  assert.is(JSON.parse(stdout).arms[0].score, 0, stderr);
});

test.run();
