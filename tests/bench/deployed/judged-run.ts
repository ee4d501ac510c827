import { chmodSync, readFileSync } from "node:fs";
import * as assert from "uvu/assert";
import { newProject } from "../../support/project.ts";
import { until } from "../../support/wait.ts";
import type { Engine } from "./engine.ts";

export const KEYS = { ANTHROPIC_API_KEY: "made-up" };
const STEP_LIMIT_MS = 180_000;

/** Runs a harness2 command in a container that has the project and the coordinator's credentials. */
export type Cli = (...args: string[]) => Promise<{ stdout: string }>;

/** One task is graded by a rubric and one by a check. The agent's text is in the settings, so it reaches the workers. */
export async function trialProject(): Promise<string> {
  const command = ["bash", "-c", readFileSync(new URL("agent.sh", import.meta.url), "utf8")];
  const solver = { command, env: Object.keys(KEYS), toolkit: "lab" };
  const project = await newProject({
    tasks: ["tax/a", "tax/b"],
    settings: { k: 1, mode: "parallel", sandbox: "auto", agents: { solver } },
    files: {
      "tasks/tax/a/grading/rubric.yaml": "criteria: [{ text: The total is right }]\n",
      "tasks/tax/b/grading/check": '#!/bin/sh\nif grep -qs "Total 3" "$1/sum.txt"; then echo 1; else echo 0; fi\n',
    },
  });
  for (const path of ["", "tasks/tax/b/grading/check"]) chmodSync(project.path(path), 0o755);
  return project.directory;
}

export async function finishJudgedRun(cli: Cli): Promise<void> {
  const read = async (command: string) => JSON.parse((await cli(command, "--json")).stdout);
  async function waitFor(what: string, condition: () => Promise<boolean>) {
    try {
      await until(condition, what, STEP_LIMIT_MS);
    } catch (error) {
      throw new Error(`${error.message}\n${(await cli("status")).stdout}`);
    }
  }

  await cli("run", "--detach");
  await waitFor("the run to end", async () => (await read("status")).status !== "running");
  const { tasks, spend } = await read("status");
  assert.equal(
    tasks.map(({ status }) => status),
    ["ok", "ok"],
    JSON.stringify(tasks),
  );
  console.log(`  The workers made the run's ${spend.calls} calls, each in a sandbox`);

  await cli("judge", "--detach");
  await waitFor("the grades", async () => (await read("report")).arms.every(({ graded }) => graded === 2));
  const scores = (await read("report")).arms.map(({ name, score }) => `${name} ${score}`);
  assert.equal(scores, ["base 1", "parallel 1"]);
  console.log("  The judge's worker graded it by a rubric and a check");
}

export async function assertStoppedCleanly({ podman }: Engine, containers: string[]): Promise<void> {
  const { stdout } = await podman("inspect", "--format", "{{.State.Running}} {{.State.ExitCode}}", ...containers);
  assert.equal(stdout.split("\n"), Array(containers.length).fill("false 0"));
  console.log(`  All ${containers.length} containers exited 0`);
}
