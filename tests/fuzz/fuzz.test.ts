// A short run of each target with fixed seeds. `npm run fuzz` goes on for longer.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as assert from "uvu/assert";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { fuzz, type Job, moduleOf } from "./fuzz.ts";
import { diceOf, TARGETS } from "./target.ts";

const test = needs("pandoc");
const QUICK = {
  office: { inputs: 60, outcomes: ["read", "refused"] },
  "front-matter": { inputs: 60, outcomes: ["admitted", "refused"] },
  replies: { inputs: 300, outcomes: ["read", "refused"] },
  "task-lists": { inputs: 200, outcomes: ["read", "refused"] },
  archives: { inputs: 8, outcomes: ["imported", "refused"] },
  patches: { inputs: 150, outcomes: ["clashed", "merged", "refused", "shown"] },
};

for (const name of TARGETS) {
  test(`${name}: some inputs are taken, some are refused, and none meets a fault`, async () => {
    const { inputs, outcomes } = QUICK[name];
    const findings = await fuzz({ module: moduleOf(name), seed: 1, inputs });
    if ("failed" in findings) throw new Error(`seed ${findings.failed.seed}: ${findings.failed.why}`);
    assert.equal(Object.keys(findings.outcomes).sort(), outcomes);
    assert.is(
      Object.values(findings.outcomes).reduce((sum, count) => sum + count),
      inputs,
    );
  });
}

const PLANTED_SEED = 3;
const plantedInput = String(diceOf(PLANTED_SEED).below(1e6));

/** Fuzzes a parser that runs `fault` at one input, and gives the reason for which that input is reported. */
async function caught(fault: string, limits: Partial<Job> = {}): Promise<string> {
  const file = join(scratch("planted"), "target.mjs");
  const make = `(dice) => ({ name: "number", bytes: Buffer.from(String(dice.below(1e6))) })`;
  const check = `({ bytes }) => { if (String(bytes) === "${plantedInput}") { ${fault} } return "read"; }`;
  writeFileSync(file, `export const target = { make: ${make}, check: ${check} };`);
  const findings = await fuzz({ module: pathToFileURL(file).href, seed: 1, inputs: 5, ...limits });
  if (!("failed" in findings)) throw new Error("the fault went unseen");
  assert.equal([findings.failed.seed, String(findings.failed.bytes)], [PLANTED_SEED, plantedInput]);
  return findings.failed.why;
}

test("a planted fault is caught, with its seed and its input", async () => {
  assert.match(await caught("null.length;"), "TypeError");
});

test("an endless loop meets the cap on time", async () => {
  assert.is(await caught("for (;;);", { inputSeconds: 1 }), "It took more than 1 s");
});

test("a parser that hoards meets the cap on memory, also outside the heap", async () => {
  const hoard = "const kept = []; while (kept.length < 400) kept.push(Buffer.alloc(2 ** 20, 1)); for (;;);";
  assert.is(await caught(hoard, { memoryMib: 300 }), "It took more than 300 MiB");
});

test.run();
