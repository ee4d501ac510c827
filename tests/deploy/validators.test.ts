import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import * as assert from "uvu/assert";
import { parse } from "yaml";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";

const test = needs("systemd-analyze", "systemd-sysusers", "docker-compose");

/** systemd only warns of a key that it does not know, so any word counts as a complaint. */
async function complaintsOf([program, ...args], file) {
  const { all, exitCode } = await execa(program, [...args, file], { all: true, reject: false });
  return exitCode === 0 ? all : `exit ${exitCode}: ${all}`;
}

function misspelt(file, word) {
  const copy = join(scratch(), basename(file));
  writeFileSync(copy, readFileSync(file, "utf8").replace(word, `x${word}`));
  return copy;
}

test("systemd accepts the units, and would not with a key misspelt", async () => {
  const verify = ["systemd-analyze", "verify", "--recursive-errors=no"];
  for (const name of readdirSync("deploy/systemd").filter((name) => name.endsWith(".service"))) {
    const unit = join("deploy/systemd", name);
    assert.is(await complaintsOf(verify, unit), "");
    assert.match(await complaintsOf(verify, misspelt(unit, "KillMode")), "xKillMode");
  }
});

test("the users that the units run as are the ones declared", async () => {
  const input = readFileSync("deploy/systemd/harness2.sysusers");
  const { stderr } = await execa("systemd-sysusers", ["--dry-run", `--root=${scratch()}`, "-"], { input });
  for (const name of ["serve", "worker", "judge"]) {
    const [, user] = /^User=(.+)$/m.exec(readFileSync(`deploy/systemd/harness2-${name}.service`, "utf8"));
    assert.match(stderr, `Creating user '${user}'`);
  }
});

test("Compose accepts its file, and would not with a key misspelt", async () => {
  const config = ["sh", "-c", 'docker-compose --profile cli --file "$0" config --quiet'];
  const file = "deploy/container/compose.yaml";
  assert.is(await complaintsOf(config, file), "");
  assert.match(await complaintsOf(config, misspelt(file, "security_opt")), "xsecurity_opt");
});

test("with Podman's file, the workers and the cli have the keys and may make a sandbox, and nothing else may", async () => {
  const files = ["compose.yaml", "compose.podman.yaml"].flatMap((name) => ["--file", `deploy/container/${name}`]);
  const { stdout } = await execa("docker-compose", ["--profile", "cli", ...files, "config"], {
    env: { PATH: process.env.PATH, ANTHROPIC_API_KEY: "made-up" },
    extendEnv: false,
  });
  const services = Object.entries(parse(stdout).services);
  for (const word of ["made-up", "systempaths=unconfined", "unmask=ALL", "no-new-privileges"]) {
    const holders = services.filter(([, service]) => JSON.stringify(service).includes(word)).map(([name]) => name);
    assert.equal(holders.sort(), ["cli", "judge", "worker"], word);
  }
});

const linted = needs("actionlint");

linted("actionlint accepts the workflow, and would not with a key misspelt", async () => {
  const file = "deploy/github/harness2-eval.yml";
  assert.is(await complaintsOf(["actionlint"], file), "");
  assert.match(await complaintsOf(["actionlint"], misspelt(file, "timeout-minutes")), "xtimeout-minutes");
});

test.run();
linted.run();
