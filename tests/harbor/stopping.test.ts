import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import * as assert from "uvu/assert";
import { plant } from "../agents/sandbox/planted.ts";
import { podman } from "../support/containers.ts";
import { needs } from "../support/programs.ts";
import { until } from "../support/wait.ts";
import { DOCKERFILE, harborProject } from "./tasks.ts";

const test = needs("podman", "pgrep");
const runs = (command) => spawnSync("pgrep", ["-fx", command]).status === 0;

test("after kill -9 no container, volume or half-built image is left", async () => {
  const [building, solving] = [0, 1].map(() => `sleep 300.${randomInt(1e9)}`);
  const project = await harborProject({
    building: { "environment/Dockerfile": `${DOCKERFILE}RUN touch /a\nRUN ${building}\n` },
    solving: { "environment/Dockerfile": `${DOCKERFILE}VOLUME /data\n`, "solution/solve.sh": solving },
    // Its supervisor cannot notice that the worker has gone.
    stubborn: { "solution/solve.sh": `kill -STOP $(cut -d' ' -f1 /proc/1/task/1/children); ${solving}1` },
  });
  const worker = project.cli(["eval", "--solver", "oracle", "--repeats", "1"]);
  await until(() => [building, solving, `${solving}1`].every(runs), "the build and the rollouts to start");
  const images = podman().ask("images", "--all", "--quiet");
  worker.kill("SIGKILL");
  await until(() => podman().leftovers().length === 0, "all to be removed");
  assert.equal([runs(building), runs(solving), podman().ask("images", "--all", "--quiet")], [false, false, images]);
});

test("Ctrl-C does not wait for the user's image to be built", async () => {
  const building = `sleep 300.${randomInt(1e9)}`;
  const files = { "box/Dockerfile": `${DOCKERFILE}RUN ${building}\n` };
  const settings = { sandbox: "auto", environment: { dockerfile: "box" } };
  const launch = (await harborProject({ a: {} }, { settings, files })).cli(["run"], { timeout: 120_000 });
  await until(() => runs(building), "the build to start");
  launch.kill("SIGINT");
  const { exitCode, timedOut, stderr } = await launch;
  assert.equal([exitCode, timedOut], [130, false], stderr);
  await until(() => !runs(building) && podman().leftovers().length === 0, "the build to be cleared away");
});

test("a failed build stops its task before any call, with its last lines", async () => {
  const project = await harborProject({
    broken: { "environment/Dockerfile": `${DOCKERFILE}RUN echo no $((1 + 1)) ways; exit 3\n` },
  });
  for (const command of ["run", "check"]) {
    const { exitCode, stdout, stderr } = await project.cli([command]);
    assert.is.not(exitCode, 0);
    assert.match(stdout + stderr, /building the image failed.*no 2 ways/s);
  }
  assert.equal([project.agent.calls, podman().leftovers()], [[], []]);
});

test("a missing engine, a missing image and a failed Dockerfile of the user's stop the launch", async () => {
  const project = await harborProject({ a: {} });
  const silent = plant({ docker: "#!/bin/sh\necho 'Cannot connect to the daemon' >&2; exit 1\n" });
  async function refusal(variables = {}) {
    const { exitCode, stderr } = await project.cli(["run"], { env: { ...project.environment(), ...variables } });
    assert.is(exitCode, 1, stderr);
    return stderr.split("\n").at(-1);
  }
  assert.match(
    await refusal({ HARNESS2_CONTAINER_ENGINE: `${silent}/docker` }),
    "docker does not answer (Cannot connect to the daemon): start it",
  );
  project.configure({ sandbox: "auto", environment: { image: "localhost/absent:1" } });
  assert.match(await refusal(), "the image localhost/absent:1 is not on this machine");
  project.write("box/Dockerfile", `\uFEFF${DOCKERFILE}COPY word /\r\nRUN cat /word; exit 3\r\n`);
  project.write("box/word", "copied\n");
  project.configure({ environment: { dockerfile: "box" } });
  assert.match(await refusal(), /building the image failed.*copied/);
  assert.equal(project.agent.calls, []);
});

test.run();
