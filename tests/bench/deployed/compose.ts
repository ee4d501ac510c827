// The commands of "Compose" in docs/clusters.md, less the build.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import * as assert from "uvu/assert";
import { scratch } from "../../support/scratch.ts";
import type { Engine } from "./engine.ts";
import { assertStoppedCleanly, finishJudgedRun, KEYS, trialProject } from "./judged-run.ts";

export async function tryCompose(engine: Engine, clone: string, program: string): Promise<void> {
  const env = {
    ...engine.options.env,
    ...KEYS,
    DOCKER_HOST: engine.address,
    COMPOSE_FILE: "compose.yaml:compose.podman.yaml",
    PROJECT: await trialProject(),
  };
  const compose = (...args: string[]) =>
    execa(program, args, { ...engine.options, env, cwd: join(clone, "deploy/container") });
  const cli = (...args: string[]) => compose("run", "--rm", "cli", ...args);

  await compose("up", "--detach", "--no-build", "--scale", "worker=3");
  await cli("check");
  await finishJudgedRun(cli);

  const copy = scratch("results");
  await compose("cp", "serve:/data/runs", copy);
  assert.ok(existsSync(join(copy, "runs/tasks-command-k1/tasks/tax/a/summary.json")), "the results were not copied");

  await compose("stop");
  await assertStoppedCleanly(engine, await engine.listed("ps", "--all"));
}
