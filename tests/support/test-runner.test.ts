import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratch } from "./scratch.ts";
import { chooseFiles } from "./suites.ts";
import { runTestFile } from "./test-file.ts";

async function run(body, { env = {}, limitMs = 120_000, exitLimitMs = undefined } = {}) {
  const file = join(scratch(), "sample.mjs");
  const programs = import.meta.resolve("./programs.js");
  writeFileSync(file, `import { needs } from "${programs}";\n${body}`);
  const result = await runTestFile(file, { env: { PATH: process.env.PATH, ...env }, limitMs, exitLimitMs });
  return { ...result, counts: [result.passed, result.failed, result.skipped] };
}

test("passes and failures are counted, with the failure's text", async () => {
  const { counts, output } = await run(`const test = needs("sh");
    test("a", () => {}); test("b", () => { throw new Error("the cause"); }); test.run();`);
  assert.equal(counts, [1, 1, 0]);
  assert.match(output, "the cause");
});

test("a file that forgets test.run() fails", async () => {
  assert.equal((await run(`needs("sh")("a", () => {});`)).counts, [0, 1, 0]);
});

test("a file that hangs is stopped and fails", async () => {
  const { failed, problem } = await run("setInterval(() => {}, 1000);", { limitMs: 200 });
  assert.equal([failed, problem], [1, "was stopped after 0.2 s"]);
});

test("a file that leaves something open fails, and one whose folders are slow to remove does not", async () => {
  const passing = `const test = needs("sh"); test("a", () => {}); test.run();`;
  assert.match(
    (await run(`${passing} setInterval(() => {}, 1000);`, { exitLimitMs: 1 })).problem,
    "left something open",
  );
  const slow = scratch();
  writeFileSync(join(slow, "rm"), '#!/bin/sh\nsleep 6; exec /bin/rm "$@"\n', { mode: 0o755 });
  const body = `(await import("${import.meta.resolve("./scratch.js")}")).scratch(); ${passing}`;
  const { counts } = await run(body, { env: { PATH: `${slow}:${process.env.PATH}` }, exitLimitMs: 5000 });
  assert.equal(counts, [1, 0, 0]);
});

test("a suite whose program is missing says so and skips, but fails in CI", async () => {
  const body = `const test = needs("no-such-program");
    test.before(() => { throw new Error("set up"); }); test("a", () => {}); test.run();`;
  const { counts, output } = await run(body);
  assert.equal(counts, [0, 0, 1]);
  assert.match(output, "Skipping the tests that need no-such-program");
  assert.equal((await run(body, { env: { CI: "true" } })).counts, [0, 1, 0]);
});

test("the long files are left out and named, unless all are asked for or a word picks them", () => {
  const [short, core, long] = [
    "tests/store/access.test.ts",
    "tests/events/codec.test.ts",
    "tests/release/install.test.ts",
  ];
  const choose = (choice) => chooseFiles([short, core, long], { words: [], core: false, all: false, ...choice });
  assert.equal(choose({}), { chosen: [core, short], leftOut: [long] });
  assert.equal(choose({ all: true }), { chosen: [long, core, short], leftOut: [] });
  assert.equal(choose({ words: ["install"] }), { chosen: [long], leftOut: [] });
  assert.equal(choose({ core: true, all: true }), { chosen: [core], leftOut: [] });
});

test.run();
