// `npm run deployed` builds the last commit's image, and finishes a judged run under Compose and under the Kubernetes
// manifest. It takes the Dockerfile's base image as given. Not part of CI.
import { chmodSync } from "node:fs";
import { Command, Option } from "commander";
import { execa } from "execa";
import { messageOf } from "../../../services/base/user-error.ts";
import { findProgram } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";
import { tryCompose } from "./compose.ts";
import { startEngine } from "./engine.ts";
import { tryKubernetes } from "./kubernetes.ts";

const BUILD_LIMIT_MS = 60 * 60_000;
const TRIALS = { compose: tryCompose, kubernetes: tryKubernetes };

const command = new Command("npm run deployed --")
  .option("--podman <program>", "runs the containers; the podman on PATH builds and keeps the image", "podman")
  .option("--podman-conf <file>", "its containers.conf, which must give networks DNS", process.env.CONTAINERS_CONF)
  .option("--compose <program>", "Docker Compose, version 2 or later", "docker-compose")
  .addOption(new Option("--only <trial>").choices(Object.keys(TRIALS)))
  .option("--no-build", "take the image harness2 as it is")
  .parse();
const options = command.opts();
const trials = Object.entries(TRIALS).filter(([name]) => name === (options.only ?? name));

if (process.getuid?.() !== 0) command.error("The trial makes namespaces and bridges: run it as root on Linux.");
for (const program of ["podman", options.podman, ...(options.only === "kubernetes" ? [] : [options.compose])]) {
  if (!findProgram(program)) command.error(`${program} was not found: install it, or see --help.`);
}

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

async function exportedClone(): Promise<string> {
  const clone = scratch("clone");
  chmodSync(clone, 0o755);
  await execa("git", ["archive", "HEAD"]).pipe("tar", ["-x", "-C", clone]);
  return clone;
}

async function build(cwd: string): Promise<void> {
  const args = "build --layers --network host -f deploy/container/Dockerfile -t harness2 .".split(" ");
  await execa("podman", args, { cwd, stdio: "inherit", timeout: BUILD_LIMIT_MS, cancelSignal: interruption.signal });
}

function fail(error: unknown): void {
  console.log(`FAIL ${messageOf(error)}`);
  process.exitCode = 1;
}

async function main(): Promise<void> {
  const clone = await exportedClone();
  if (options.build) await build(clone);
  await execa("podman", ["image", "inspect", "harness2"]);
  const images = (await execa("podman", ["info", "--format", "{{.Store.GraphRoot}}"])).stdout;
  const engine = await startEngine(options.podman, options.podmanConf, images, interruption.signal);
  try {
    for (const [name, trial] of trials) {
      console.log(`${name}, on ${(await engine.podman("--version")).stdout}`);
      await trial(engine, clone, options.compose).catch(fail);
      await engine.clear();
    }
  } finally {
    await engine.close();
  }
}

await main().catch(fail);
