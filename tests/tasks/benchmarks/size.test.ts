import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { start } from "../../cli/command-line.ts";
import { project } from "../../launch/settings/project.ts";
import { labTask, writeFiles } from "./fixtures.ts";

const TASKS = 1749;
const AREAS = 25;
const DOCUMENTS = 8;
const DOCUMENT_BYTES = 24_000;
const CRITERIA = 60;
const LIMIT_BYTES = 300e6;
const TELL_PEAK = 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS));';
/** With Node 20's room for new objects. Node 24 takes up to 100 MB more for them, whatever the program keeps. */
const NODE_OPTIONS = "--require ./peak.cjs --max-semi-space-size=16";

test("plan takes a set of LAB's size in under 300 MB, though its documents alone are more", async () => {
  const cwd = project({ "peak.cjs": TELL_PEAK });
  for (let index = 0; index < TASKS; index++) {
    const id = `area-${index % AREAS}/task-${index}${index % 3 === 0 ? "/scenario-01" : ""}`;
    const documents = Array.from({ length: DOCUMENTS }, (_, number) => [
      `documents/${number}.txt`,
      Buffer.alloc(DOCUMENT_BYTES, `Document ${number} of ${id}. `),
    ]);
    const files = { "task.json": JSON.stringify(labTask(id, CRITERIA)), ...Object.fromEntries(documents) };
    writeFiles(join(cwd, "benchmarks/lab/tasks", id), files);
  }
  const args = ["plan", "--bench", "lab", "--model", "anthropic/m", "--k", "2", "--mode", "agg,seq", "--json"];
  const { code, stdout, stderr } = await start(cwd, args, { env: { NODE_OPTIONS } }).ended;
  assert.is(code, 0, stderr);
  assert.is(JSON.parse(stdout).tasks.length, TASKS);
  const peakBytes = Number(/peak (\d+)/.exec(stderr)[1]) * 1024;
  console.log(`plan peaked at ${Math.round(peakBytes / 1e6)} MB`);
  assert.ok(peakBytes < LIMIT_BYTES, `${peakBytes} bytes`);
});

test.run();
