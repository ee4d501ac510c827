// Messages that an outage has held up. The test plays the party that is late.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { openStore } from "../../services/store/connection.ts";
import { offers, queues } from "../../services/store/work.ts";
import { Claims } from "../../services/worker/claims.ts";
import { collect, newProject } from "../support/project.ts";
import { until } from "../support/wait.ts";

/** A live run with no worker yet, and the queue in which its first call waits. */
async function unservedRun() {
  const project = await newProject({ settings: { leaseSeconds: 600 } });
  const client = await project.connect({ run: "late" });
  const store = await openStore(client.location, console.error);
  const running = client.run({ concurrency: 0 });
  await until(() => offers.count(store, "late", "solver").catch(() => 0));
  const events = (type) => collect(client.events({ type }));
  async function finish() {
    const drain = new AbortController();
    const working = client.work({ drain: drain.signal });
    const summary = await running;
    drain.abort();
    await working;
    assert.equal([summary.tasks[0].status, summary.spend.calls, project.agent.calls.length], ["ok", 8, 8]);
    assert.equal(await events("call.lost"), []);
    await Promise.all([client.close(), store.close()]);
  }
  return { store, events, finish, queue: { run: "late", role: "solver", launch: 1 } };
}

test("a grant that comes after its worker gave up is handed back, and costs no call, try or lease", async () => {
  const { store, events, finish, queue } = await unservedRun();
  const claims = new Claims(store, { worker: "impatient", attached: false });
  const stop = new AbortController();
  const [offer] = await collect((await offers.taker(store, queue))(1, stop.signal));
  offer.done();
  const pursuit = claims.pursue(queue, offer.value, () => assert.unreachable("the call was started"));
  await until(async () => (await events("call.claimed")).length);
  claims.giveUp();
  await pursuit;

  const listening = claims.listen(stop.signal);
  const { data } = await until(async () => (await events("call.reported"))[0]);
  assert.equal([data.outcome.failure, data.transcript], ["interrupted", null]);
  stop.abort();
  await listening;
  await finish();
});

test("queues that the coordinator of an earlier launch closes late are opened again", async () => {
  const { store, finish } = await unservedRun();
  await queues.close(store, "late");
  await finish();
});

test.run();
