import { setTimeout as sleep } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { NO_SPEND } from "../../events/agent.ts";
import { putText, putValue } from "../../services/base/blobs/blobs.ts";
import { putFiles } from "../../services/base/blobs/folder.ts";
import { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { realClock } from "../../services/base/clock.ts";
import { following } from "../../services/base/signals.ts";
import { coordinate } from "../../services/coordinator/coordinator.ts";
import { Offering } from "../../services/coordinator/offering.ts";
import { screened, storedLeakScreen } from "../../services/coordinator/screening.ts";
import { BlobStore } from "../../services/store/blob-store.ts";
import { dispatchIn } from "../../services/store/dispatch.ts";
import { OutageError } from "../../services/store/errors.ts";
import { Journal } from "../../services/store/journal/journal.ts";
import { consumers, streams } from "../../services/store/names.ts";
import { createWorkStreams, inbox } from "../../services/store/work.ts";
import { RunBlobs } from "../../services/worker/run-blobs.ts";
import { given } from "../decisions/given.ts";
import { withStore } from "../support/damage.ts";
import { newServedProject } from "../support/project.ts";

const project = await newServedProject();
const ATTEMPT = { task: "tax/a", generation: 1, call: "base1", attempt: 1 };
const reportOf = (outcome) => ({ type: "reportCall", ...ATTEMPT, outcome, spend: NO_SPEND, transcript: null });
const SECRET = "The answer names the quokka surcharge and gives the clause of the lease that it comes from.";

test("a report that takes longer than the server waits is handed out once, until its holder stops", () =>
  withStore(project, async (store) => {
    await createWorkStreams(store);
    const report = reportOf({ kind: "no-lesson" });
    await inbox.send(store, "slow", report);
    const [stop, heard] = [following(), []];
    const holding = (async () => {
      for await (const { value } of inbox.receive(store, "slow", stop.signal)) heard.push(value);
    })();
    const { config } = await (await inbox.open(store, "slow")).info();
    await sleep((1.4 * config.ack_wait) / 1e6);
    const { delivered } = await store.manager.consumers.info(streams.inbox, consumers.inbox("slow"));
    stop.abort();
    await holding;
    assert.equal([heard, delivered.consumer_seq], [[report], 1]);
    for await (const { value } of inbox.receive(store, "slow", AbortSignal.timeout(20_000)))
      return assert.equal(value, report);
    assert.unreachable("it did not come again");
  }));

test("a coordinator that comes after its launch's end leaves, and a request for money waits for the next", () =>
  withStore(project, async (store) => {
    const run = await given({ budgetUsd: 3, solver: { maxUsd: undefined } });
    const { launch, attached, ...claim } = run.holding("a leg1");
    const seal = await putText(run.blobs, "");
    run.stopping("interrupted").logged([{ type: "launch.ended", launch, status: "interrupted", seal }]);
    const journal = new Journal({ run: "given", kind: "main", read: ({ from }) => run.messages.slice(from - 1) });
    await Promise.all([journal.read(), createWorkStreams(store)]);
    const asked = { ...claim, type: "askForSlice", slice: 1, usedUsd: 0, leastUsd: 0.1, wantedUsd: 2 };
    await inbox.send(store, "given", asked);

    const givingUp = AbortSignal.timeout(30_000);
    await coordinate({ journal, scope: run.scope, dispatch: dispatchIn(store, "given"), clock: realClock }, givingUp);
    assert.not.ok(givingUp.aborted);
    for await (const { value } of inbox.receive(store, "given", givingUp)) return assert.equal(value, asked);
    assert.unreachable("the request was dropped");
  }));

test("screening gives other work its turns, and finds text wherever a slice ends", () =>
  withStore(project, async (store) => {
    const [blobs, grading] = [new MemoryBlobs(), new BlobStore(store, "large", { grading: true })];
    await grading.create();
    const criteria = [{ conditions: [SECRET], weight: 1 }];
    const rubric = await putValue(grading, { description: "", criteria, otherLines: [] });
    const empty = await putFiles(blobs, new Map());
    const task = { id: "tax/a", request: await putText(blobs, "Add."), input: empty, rubric };
    const trajectory = await putText(blobs, "x".repeat(2 ** 22 - 40) + SECRET);
    let turns = 0;
    let next = setImmediate(function count() {
      turns++;
      next = setImmediate(count);
    });
    const leaks = storedLeakScreen(store, "large", blobs);
    const outcome = { kind: "rollout", trajectory: null, output: empty, delivered: false };
    assert.is(await leaks(task, outcome), false);
    turns = 0;
    const found = await leaks(task, { ...outcome, trajectory }).finally(() => clearImmediate(next));
    assert.equal([found, turns >= 32], [true, true]);
  }));

test("a rollout that cannot be screened fails its attempt, and only the store's trouble is passed on", async () => {
  const report = { ...reportOf({ kind: "rollout" }), spend: { ...NO_SPEND, usd: 1 }, transcript: { trajectory: "t" } };
  const throwing = (error) => screened(() => Promise.reject(error), { id: "tax/a" }, report);
  const { outcome, spend, transcript } = await throwing(new RangeError("Invalid string length"));
  assert.equal([outcome.failure, spend.usd, transcript.trajectory], ["error", 1, null]);
  assert.match(outcome.message, /could not be screened.*Invalid string length/);
  assert.instance(await throwing(new OutageError("away")).catch((error) => error), OutageError);
});

test("an offer that was taken and never claimed is made again, though others still queue", async () => {
  const queue = [];
  const offering = new Offering({ offer: async (_, { call }) => queue.push(call), untaken: async () => queue.length });
  const due = ["a", "b", "c"].map((call) => ({ ...ATTEMPT, call, role: "solver" }));
  await offering.offer(due);
  queue.shift();
  for (const expected of ["bc", "bca", "bca", "bca"]) {
    await offering.forgetMissing();
    await offering.offer(due);
    assert.is(queue.join(""), expected);
  }
});

test("a worker keeps the blobs of only a few runs, and none of a run whose queues change", () => {
  const blobs = new RunBlobs(undefined);
  const first = blobs.of("first");
  assert.is(blobs.of("first"), first);
  for (let run = 0; run < 10; run++) blobs.of(`killed${run}`);
  const second = blobs.of("first");
  assert.is.not(second, first);
  blobs.forget("first");
  assert.is.not(blobs.of("first"), second);
});

test.run();
