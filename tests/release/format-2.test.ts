// Stored runs of `eval` and `learn` must stay readable and resumable. Mend the code, never an archive.
import { readFileSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { filesIn } from "../support/scripted-agent.ts";
import { FORMAT_2, STORED_RUNS } from "./released-methods.ts";
import { releasedProject } from "./released-run.ts";

/** Its sentences are for people, and may be reworded. */
const REPORT = "learned/report.md";

/** A result may gain fields, so only those that were recorded are compared. */
function recordedPartOf(value: unknown, recorded: unknown): unknown {
  if (Array.isArray(value)) return value.map((item, index) => recordedPartOf(item, recorded?.[index]));
  if (!value || !recorded || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(recorded).map(([key, inner]) => [key, recordedPartOf(value[key], inner)]));
}

for (const { run, archive, recorded, read } of STORED_RUNS) {
  const test = suite(run);
  const { head, result, results } = JSON.parse(readFileSync(recorded, "utf8"));
  const project = releasedProject(FORMAT_2, run);
  const client = await project.connect();
  test.after(() => client.close());

  function assertSameFiles() {
    const files = filesIn(project.results);
    assert.equal(Object.keys(files), Object.keys(results));
    assert.equal({ ...files, [REPORT]: "" }, { ...results, [REPORT]: "" });
  }

  test("the archive verifies against its saved head, and against no other", async () => {
    const { ok, faults, gradingChecked } = await client.verify({ file: archive, head });
    assert.equal([ok, faults, gradingChecked], [true, [], true]);
    assert.is((await client.verify({ file: archive, head: "0".repeat(64) })).ok, false);
  });

  test("it imports with the same head, and gives the recorded result", async () => {
    assert.is((await client.import(archive)).head, head);
    assert.equal((await client.verify({ head })).faults, []);
    // What is new is told by the command that spent it, and is not stored.
    const { newUsd: _usd, newCalls: _calls, ...spend } = result.spend;
    const stored = { ...result, spend };
    assert.equal(recordedPartOf(await read(client), stored), stored);
  });

  test("it replays to the files that its launches wrote", async () => {
    await client.replay();
    assertSameFiles();
  });

  test("resume makes no call and keeps the verdict, and the saved head still holds", async () => {
    await client.resume();
    const { status, verdict, difference, spend } = await read(client);
    assert.equal(
      [status, verdict, difference.mean, spend.calls],
      ["done", result.verdict, result.difference.mean, result.spend.calls],
    );
    assert.equal((await client.verify({ head })).faults, []);
  });

  test.run();
}
