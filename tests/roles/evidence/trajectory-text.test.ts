import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { MAX_OBSERVATION_CHARS } from "../../../events/trajectory.ts";
import { MAX_STEP_BYTES, writeTrajectory } from "../../../services/roles/evidence/trajectory-text.ts";
import { scratch } from "../../support/scratch.ts";
import { blobs, trajectory } from "./briefs.ts";

const said = (text) => ({ type: "text", text });
const printed = (text) => ({ type: "output", text });
const tool = (output, changes = {}) => ({ type: "tool", name: "Read", input: "a", output, failed: false, ...changes });
const headings = (text) => text.split("\n").filter((line) => line.startsWith("## "));

async function render(steps, { stoppedAt = undefined, source = blobs } = {}) {
  const file = join(scratch(), "rollout.md");
  await writeTrajectory(source, { title: "Rollout", trajectory: await trajectory(...steps), stoppedAt }, file);
  return readFileSync(file, "utf8");
}

test("every kind of step is shown once, with failures and subagents marked", async () => {
  const note = { type: "note", text: "<4>" };
  const text = await render([said("<1>"), tool("<2>", { failed: true, by: "clerk" }), printed("<3>\n"), note]);
  const expected = ["Said", "Tool Read (subagent clerk): FAILED", "Printed", "Note from harness2"];
  assert.equal(
    headings(text),
    expected.map((heading, index) => `## ${index + 1}. ${heading}`),
  );
  assert.equal(text.match(/<\d>/g), ["<1>", "<2>", "<3>", "<4>"]);
});

test("an observation is whole at the limit, and past it is cut and marked as our cut", async () => {
  const full = "x".repeat(MAX_OBSERVATION_CHARS);
  assert.not.match(await render([tool(full)]), "cut");
  const text = await render([tool(`${full}Z`), printed(`${full}Z\nnext line\n`)]);
  assert.is(text.match(/harness2 cut this observation at 50,000 of 50,001/g).length, 2);
  assert.not.match(text, "Z");
  assert.match(text, "next line");
});

test("an odd line costs only itself, and a stop is stated after a half-written last line", async () => {
  const steps = [said("first"), "not json\n", '{"type":"dance"}\n', "\r\n", said("last"), '{"type":"te'];
  const text = await render(steps, { stoppedAt: "timeoutSeconds" });
  assert.is(headings(text).length, 5);
  assert.match(text, /first.*not json.*dance.*last.*\{"type":"te\n.*stopped at its time limit/s);
});

test("a line past the memory limit is cut, and the next step survives", async () => {
  const text = await render([tool("x".repeat(MAX_STEP_BYTES)), said("after")]);
  assert.ok(text.length < MAX_OBSERVATION_CHARS + 1_000);
  assert.match(text, /harness2 cut.*after/s);
});

test("how printed lines were batched makes no difference", async () => {
  assert.is(await render([printed("a\n"), printed("\nb\n")]), await render([printed("a\n\nb\n")]));
});

test("no text can pose as a step, and no chunk boundary changes the result", async () => {
  const text = fc.string({ unit: fc.constantFrom("\n", "\r", "## 9. Said", "```", "é", "😀") });
  const property = fc.asyncProperty(fc.array(text), fc.integer({ min: 1, max: 9 }), async (texts, size) => {
    const steps = texts.map((value) => tool(value, { name: value, input: value }));
    const source = {
      async *read(digest) {
        const bytes = await blobs.get(digest);
        for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
      },
    };
    const whole = await render(steps);
    assert.is(headings(whole).length, steps.length);
    assert.is(await render(steps, { source }), whole);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test.run();
