// Made format-1/home.tar.gz and home.json, at the first release: `node --import tsx tests/release/make-home.ts`.
// A released home is never made again, so this refuses to overwrite one.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import { create } from "tar";
import * as assert from "uvu/assert";
import { CLI, collect } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { until } from "../support/wait.ts";
import { GOING_ON, HOME, HOME_EXPECTED, LAUNCHED, projectIn, releasedHome } from "./released-home.ts";
import { FOLDER, NEUTRAL_HOST } from "./released-run.ts";

assert.not.ok(existsSync(HOME), `${HOME} is released`);
const project = projectIn(scratch("home"));
for (const layer of ["project", "home-project"]) cpSync(join(FOLDER, layer), project.directory, { recursive: true });

function harness2(command: string, run: string, mishaps: string, flags = {}) {
  const words = Object.entries(flags).map(([key, value]) => `--${key.replace(/[A-Z]/g, "-$&").toLowerCase()}=${value}`);
  const options = { cwd: project.directory, env: project.environment(mishaps), extendEnv: false, reject: false };
  return execa(process.execPath, ["--import", NEUTRAL_HOST, CLI, command, "--run", run, ...words], options);
}

async function launch(run: string, mishaps: string, code: number) {
  const { exitCode, stdout, stderr } = await harness2("run", run, mishaps, LAUNCHED[run]);
  assert.is(exitCode, code, stderr + stdout);
}

async function lookAt(home, run: string, use) {
  const client = await home.connect(run);
  return use(client).finally(() => client.close());
}

async function stateOf(home, run: string) {
  return lookAt(home, run, async (client) => {
    const { workers, unserved, ...summary } = await client.status();
    const arms = run === "half-judged" ? (await client.report()).runs[0].tasks : undefined;
    return { summary, arms, lessons: await client.library(), results: filesIn(home.results(run)) };
  });
}

await launch("paused", "failures", 3);
await launch("capped", "none", 3);
await launch("lender", "none", 0);
await launch("borrower", "none", 0);
await launch("half-judged", "none", 0);
const judging = harness2("judge", "half-judged", "unsure");
await until(() => project.calls().includes("hanging"), "the judge's last call");
judging.kill("SIGKILL");
await judging;

const expected = {};
for (const run of Object.keys(LAUNCHED)) {
  const log = await lookAt(project, run, async (client) => ({
    head: (await client.verify()).head,
    events: await collect(client.events()),
  }));
  expected[run] = { head: log.head, lastEvents: log.events.slice(-12), stored: await stateOf(project, run) };
}

// The server writes these anew, and they hold a password and this machine's paths.
const server = join(project.directory, ".harness2/server");
for (const name of readdirSync(server)) if (!statSync(join(server, name)).isDirectory()) rmSync(join(server, name));
await create({ file: HOME, cwd: project.directory, gzip: true, portable: true }, ["."]);

const copy = await releasedHome();
for (const run of Object.keys(LAUNCHED)) {
  const calls = await copy.callsOf(() => lookAt(copy, run, GOING_ON[run]));
  expected[run].goingOn = { calls, ...(await stateOf(copy, run)) };
}
writeFileSync(HOME_EXPECTED, `${JSON.stringify(expected)}\n`);

const stored = gunzipSync(readFileSync(HOME));
for (const text of [hostname(), `${tmpdir()}/`, process.cwd()]) {
  assert.not.ok(stored.includes(text), `the home holds "${text}"; delete it`);
}
