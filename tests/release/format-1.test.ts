// A run stored by the first release must stay readable and resumable. Mend the code, never the archive.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { collect } from "../support/project.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { ARCHIVE, EXPECTED, releasedProject } from "./released-run.ts";

const expected = JSON.parse(readFileSync(EXPECTED, "utf8"));
const project = releasedProject();
const client = await project.connect();
test.after(() => client.close());

const dataOf = async (type: string) => (await collect(client.events({ type }))).map(({ data }) => data);

test("the archive verifies against its saved head, and against no other", async () => {
  const { ok, faults, gradingChecked } = await client.verify({ file: ARCHIVE, head: expected.head });
  assert.equal([ok, faults, gradingChecked], [true, [], true]);
  assert.is((await client.verify({ file: ARCHIVE, head: "0".repeat(64) })).ok, false);
});

test("it imports with the same head, spend and scores", async () => {
  assert.is((await client.import(ARCHIVE)).head, expected.head);
  assert.equal((await client.verify({ head: expected.head })).faults, []);
  assert.equal((await client.status()).spend, expected.spend);
  assert.equal((await client.report()).arms, expected.arms);
});

test("it holds the failures that make it worth keeping", async () => {
  const [stages, calls, selections] = await Promise.all(["stage.ended", "call.ended", "selection.made"].map(dataOf));
  assert.ok(
    stages.some(({ rejections, error }) => rejections.length === 1 && error === null),
    "a repaired edit",
  );
  assert.ok(
    calls.some(({ outcome }) => outcome.kind === "failed"),
    "a failed call",
  );
  assert.ok(
    selections.some(({ fallback }) => fallback),
    "a selection fallback",
  );
  assert.equal([...new Set(selections.map(({ mode }) => mode))].sort(), ["best-of-n", "parallel", "sequential"]);
  for (const type of ["call.lost", "call.reused", "budget.reserved"]) assert.ok((await dataOf(type)).length > 0, type);
});

test("it replays to the results that its launches wrote, with the failures and after their retry", async () => {
  const { results: early } = await client.replay({ until: expected.failed.seq });
  assert.equal(filesIn(early), expected.failed.results);
  await client.replay();
  assert.equal(filesIn(project.results), expected.results);
});

for (const launch of ["resume", "run"] as const) {
  test(`${launch} goes on with it and makes no call`, async () => {
    const { status, spend, tasks } = await client[launch]();
    assert.equal([status, spend.newCalls, spend.calls], ["done", 0, expected.spend.calls]);
    assert.equal(
      tasks.map(({ status, reused }) => `${status} ${reused}`),
      ["ok true", "ok true"],
    );
    assert.equal(filesIn(project.results), expected.results);
  });
}

test("its grades need no new verdict, and its saved head still holds", async () => {
  const { status, newCalls } = await client.judge();
  assert.equal([status, newCalls], ["done", 0]);
  assert.equal((await client.verify({ head: expected.head })).faults, []);
});

test.run();
