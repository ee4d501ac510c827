// The manifest under `podman kube play`, against three NATS nodes as "Three servers" in docs/clusters.md sets them up.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { stringify } from "yaml";
import { scratch } from "../../support/scratch.ts";
import type { Engine } from "./engine.ts";
import { assertStoppedCleanly, finishJudgedRun, KEYS, trialProject } from "./judged-run.ts";

const NODES = ["nats-1", "nats-2", "nats-3"];
const NETWORK = ["--network", "cluster"];
const ACCESS = ["--volume", "cluster-access:/access"];

async function startNats({ podman }: Engine, clone: string): Promise<void> {
  await podman("network", "create", "cluster");
  const access = ["access", "--out", "/access", "--servers", NODES.join(), "--installed-at", "/access"];
  await podman("run", "--rm", ...NETWORK, ...ACCESS, "harness2", ...access);
  const routes = JSON.stringify(NODES.map((name) => `nats://${name}:6222`));
  const conf = ["--volume", `${join(clone, "deploy/nats/nats.conf")}:/access/nats.conf:ro`, "--workdir", "/access"];
  for (const name of NODES) {
    const env = [`NATS_NAME=${name}`, "NATS_STORE=/data/nats", `NATS_ROUTES=${routes}`].map((each) => `--env=${each}`);
    const server = ["--entrypoint", "nats-server", "harness2", "-c", "nats.conf"];
    await podman("run", "--detach", "--name", name, ...NETWORK, ...ACCESS, ...conf, ...env, ...server);
  }
}

/** What `kubectl create secret generic` makes. */
function secret(name: string, values: Record<string, string>): string {
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
  return stringify({ apiVersion: "v1", kind: "Secret", metadata: { name: `harness2-${name}` }, data });
}

export async function tryKubernetes(engine: Engine, clone: string): Promise<void> {
  const { podman } = engine;
  await startNats(engine, clone);
  const documents = [secret("model-keys", KEYS)];
  for (const role of ["coordinator", "worker", "judge"]) {
    const { stdout } = await podman("exec", NODES[0], "cat", `${role}.json`);
    documents.push(secret(role, { [`${role}.json`]: stdout }));
  }
  const manifest = join(scratch("manifest"), "all.yaml");
  documents.push(readFileSync(join(clone, "deploy/kubernetes/harness2.yaml"), "utf8"));
  writeFileSync(manifest, documents.join("---\n"));
  await podman("kube", "play", ...NETWORK, manifest);

  const project = ["--volume", `${await trialProject()}:/project:ro`, "--workdir", "/project"];
  const launcher = ["run", "--rm", ...NETWORK, ...ACCESS, ...project, "--volume", "launcher:/data"];
  const cli = (...args: string[]) =>
    podman(...launcher, "harness2", ...args, "--credentials", "/access/coordinator.json");
  await finishJudgedRun(cli);

  const { spend } = JSON.parse((await cli("run", "--concurrency", "0", "--json")).stdout);
  assert.is(spend.newCalls, 0);
  const delivered = await podman(...launcher, "--entrypoint", "grep", "harness2", "-r", "Total 3", "/data/runs");
  assert.match(delivered.stdout, "sum.txt");
  console.log("  A launch outside the pods got the results with no new call");

  const containers = await engine.listed("ps", "--filter", "name=^harness2-");
  await podman("stop", ...containers);
  await assertStoppedCleanly(engine, containers);
}
