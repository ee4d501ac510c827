import { readFileSync, statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parse, parseAllDocuments } from "yaml";
import { systemInstallCommand, TOOLKITS } from "../../services/agents/toolkit/toolkits.ts";
import { freePort } from "../support/ports.ts";
import { newProject } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";

const read = (file) => readFileSync(`deploy/${file}`, "utf8");
const { services } = parse(read("container/compose.yaml"));
const pods = parseAllDocuments(read("kubernetes/harness2.yaml")).map((each) => each.toJS().spec.template.spec);

function unitCommand(name) {
  const unit = read(`systemd/harness2-${name}.service`);
  const defaultOf = (_, variable) => new RegExp(`^Environment=${variable}=(.+)$`, "m").exec(unit)[1];
  const [, line] = /^ExecStart=\S+ harness2 (.+)$/m.exec(unit);
  return line.replace(/\$\{(\w+)\}/g, defaultOf).split(" ");
}

test("the command lines of the units, of Compose and of the pods start, are healthy and stop cleanly", async () => {
  const project = await newProject();
  const [home, port, running] = [scratch("home"), await freePort(), []];
  const local = {
    "--listen": () => `127.0.0.1:${port}`,
    "--health": () => "0",
    "--credentials": (file) => `${home}/access/${basename(file)}`,
  };
  async function start(command) {
    const args = command.map((word, index) => local[command[index - 1]]?.(word) ?? word);
    const env = { ...project.environment(), HARNESS2_HOME: args.includes("--listen") ? home : scratch() };
    const child = project.cli(args, { cwd: scratch(), env });
    running.unshift(child);
    let said = "";
    child.stderr.on("data", (chunk) => {
      said += chunk;
    });
    await until(() => /Serving|Ready/.test(said) || child.exitCode !== null);
    assert.is(child.exitCode, null, `${command.join(" ")}: ${said}`);
    assert.is((await fetch(/http\S+healthz/.exec(said)[0])).status, 200);
  }

  const codes = [];
  try {
    for (const command of [unitCommand("serve"), services.serve.command]) await start(command);
    const workers = ["worker", "judge"].flatMap((name) => [unitCommand(name), services[name].command]);
    const clients = [...workers, ...pods.map((pod) => pod.containers[0].args)];
    await Promise.all(clients.map(start));
  } finally {
    for (const child of running) codes.push(child.kill("SIGTERM") && (await child).exitCode);
  }
  assert.equal(codes, Array(9).fill(0));
});

test("each judge holds the judge's credentials and takes no other role", () => {
  for (const command of [unitCommand("judge"), services.judge.command, pods.at(-1).containers[0].args]) {
    assert.match(command.join(" "), /--credentials \S+\/judge\.json --roles judge /);
  }
});

test("each pod starts harness2 with its arguments and an owner-only copy of its secret", async () => {
  for (const { containers, volumes } of pods) {
    const [{ command, args, volumeMounts }] = containers;
    const folders = new Map(volumeMounts.map(({ mountPath }) => [mountPath, scratch()]));
    const local = (word) => word.replace(/(?<=^| )\/\w+/g, (path) => folders.get(path) ?? path);
    const { name, secret } = volumes.find((volume) => volume.secret);
    const mounted = local(volumeMounts.find((mount) => mount.name === name).mountPath);
    writeFileSync(`${mounted}/${secret.secretName.replace("harness2-", "")}.json`, "{}", { mode: 0o644 });
    const programs = scratch();
    writeFileSync(`${programs}/tini`, '#!/bin/sh\nprintf "%s\\n" "$@"\n', { mode: 0o755 });
    const [program, ...words] = [...command, ...args].map(local);
    const { stdout } = await execa(program, words, { env: { PATH: `${programs}:${process.env.PATH}` } });
    assert.equal(stdout.split("\n"), ["--", "harness2", ...args.map(local)]);
    assert.is(statSync(local(args[args.indexOf("--credentials") + 1])).mode & 0o777, 0o600);
  }
});

test("the image has each toolkit and its programs", () => {
  const dockerfile = read("container/Dockerfile");
  const packages = systemInstallCommand(Object.values(TOOLKITS).flatMap(({ programs }) => programs))
    .split(" ")
    .slice(3);
  assert.equal(
    packages.filter((name) => !dockerfile.split(/\s+/).includes(name)),
    [],
  );
  assert.match(dockerfile, `ARG TOOLKITS="${Object.keys(TOOLKITS).join(" ")}"`);
});

test.run();
