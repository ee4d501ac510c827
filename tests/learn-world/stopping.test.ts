import { test } from "uvu";
import * as assert from "uvu/assert";
import { conduct } from "../../services/launch/learn/conduct.ts";
import { learnPassOf } from "../../services/projections/learn/record.ts";
import { leasesIn } from "../../services/projections/ledger.ts";
import { answerIn, stockedFor } from "../simulation/learn/scenario.ts";
import { crewOf, resumed } from "./crew.ts";
import { QuickRun, type Stored } from "./quick-run.ts";

const learning = { by: "grades", rounds: 1, candidates: 2, borrows: false, startsWeak: false, failing: null } as const;
const { course, blobs } = await stockedFor(learning, { budgetUsd: null, draft: null });

/** Only the first distiller's harness scores, so that there is a winner to test. */
function agents(brief, made: Map<string, string>) {
  if (brief.role === "judge") return { kind: "verdict", score: Number(made.get(made.get(brief.output)) === "distil1") };
  const outcome = answerIn({ learning }, brief, { course, blobs });
  if (outcome.kind === "rollout") made.set(outcome.output, brief.harness);
  if ("batches" in brief) made.set(outcome.harness, brief.label);
  return outcome;
}

const made = new Map<string, string>();

async function goOnFrom(stored: Stored[]) {
  const calls: string[] = [];
  const run = new QuickRun(blobs, (brief, key) => calls.push(key) && agents(brief, made), stored);
  const records = [run.main, run.grades].map(({ state }) => state.record);
  await Promise.all([run.main.read(), run.grades.read()]);
  const answered = records.flatMap(({ tasks }) => [...tasks.values()].flatMap(({ results }) => [...results.keys()]));
  const inFlight = records.flatMap(({ ledger }) => leasesIn(ledger)).length;
  const own = resumed(records[0], course);
  assert.is((await conduct(crewOf(run, own), own)).status, "done");
  const { learned, parts } = learnPassOf(records[0]);
  const result = [learned.harness, parts.map(({ part, outcome }) => [part.step, outcome.winner, outcome.verdict])];
  return { result, keys: [...answered, ...calls].sort(), inFlight, paid: records[0].ledger.total.calls };
}

// The events of one message are stored together or not at all, so a kill can fall only between two messages.
test("stopped after any message of either log, it ends the same and repeats only the calls in flight", async () => {
  const stored: Stored[] = [];
  const calm = await goOnFrom(stored);
  const steps = calm.result[1].map(([step]) => step);
  assert.equal(steps, ["practise", "heat", "final", "test"]);
  for (let count = 1; count <= stored.length; count++) {
    const { result, keys, paid, inFlight } = await goOnFrom(stored.slice(0, count));
    assert.equal([count, result, keys, paid], [count, calm.result, calm.keys, calm.paid + inFlight]);
  }
});

test.run();
