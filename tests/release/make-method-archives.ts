// Made the archives and results in format-2/: `npm run build && node --import tsx tests/release/make-method-archives.ts`.
// A released archive is never made again, so this makes only those that are missing.
import { existsSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import * as assert from "uvu/assert";
import { CLI } from "../support/project.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { FORMAT_2, STORED_RUNS } from "./released-methods.ts";
import { NEUTRAL_HOST, releasedProject, tracesOfMachine } from "./released-run.ts";

for (const { run, args, archive, recorded } of STORED_RUNS.filter(({ archive }) => !existsSync(archive))) {
  const project = releasedProject(FORMAT_2, run);
  const client = await project.connect();
  try {
    const options = { cwd: project.directory, env: project.environment("none"), extendEnv: false };
    const command = ["--import", NEUTRAL_HOST, CLI, ...args, "--run", run, "--json"];
    const result = JSON.parse((await execa(process.execPath, command, options)).stdout);
    const { head } = await client.export(archive);
    writeFileSync(recorded, `${JSON.stringify({ head, result, results: filesIn(project.results) }, null, 2)}\n`);
  } finally {
    await client.close();
  }
  for (const file of [archive, recorded]) assert.equal(tracesOfMachine(file), [], `delete ${archive}`);
}
