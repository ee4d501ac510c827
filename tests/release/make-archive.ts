// Made format-1/run.tar.gz and expected.json: `npm run build && node --import tsx tests/release/make-archive.ts`.
// A released archive is never made again, so this refuses to overwrite one. A new format gets a folder of its own.
import { readFileSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import * as assert from "uvu/assert";
import { CLI, collect } from "../support/project.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { ARCHIVE, EXPECTED, NEUTRAL_HOST, RUN, releasedProject } from "./released-run.ts";

const project = releasedProject();
const client = await project.connect();

function harness2(command: string, mishaps: string) {
  const options = { cwd: project.directory, env: project.environment(mishaps), extendEnv: false, reject: false };
  return execa(process.execPath, ["--import", NEUTRAL_HOST, CLI, command, "--run", RUN], options);
}

async function complete(command: string, mishaps: string, code: number) {
  const { exitCode, stdout, stderr } = await harness2(command, mishaps);
  assert.is(exitCode, code, stderr + stdout);
  return { seq: (await collect(client.events())).at(-1).seq, results: filesIn(project.results) };
}

async function killDuringCall(from: number) {
  const launch = harness2("run", "hang");
  for await (const _ of client.events({ from, type: "call.claimed", follow: AbortSignal.timeout(60_000) })) break;
  launch.kill("SIGKILL");
  await launch;
}

try {
  const failed = await complete("run", "failures", 2);
  await killDuringCall(failed.seq + 1);
  await complete("run", "none", 0);
  const { results } = await complete("judge", "none", 0);
  const { head } = await client.export(ARCHIVE);
  const { spend } = await client.status();
  const { arms } = await client.report();
  writeFileSync(EXPECTED, `${JSON.stringify({ head, spend, arms, failed, results }, null, 2)}\n`);
} finally {
  await client.close();
}

const stored = gunzipSync(readFileSync(ARCHIVE));
for (const text of [hostname(), `${tmpdir()}/`, process.cwd()]) {
  assert.not.ok(stored.includes(text), `the archive holds "${text}"; delete it`);
}
