// One measurement in a process of its own: `node engine.mjs ACTION JSON`, in a project. It prints one JSON line.

import { once } from "node:events";
import { keepHeapSmall } from "../../dist/services/cli/heap.js";
import { connect } from "../../dist/services/client/index.js";
import { readMessage } from "../../dist/services/decisions/methods.js";
import { lessonsOf } from "../../dist/services/projections/refine/library.js";
import { summarizeRun } from "../../dist/services/projections/summary.js";
import { openStore } from "../../dist/services/store/connection.js";
import { loadPast } from "../../dist/services/store/journal/stored-run.js";
import { Log } from "../../dist/services/store/log.js";
// Loaded here and not on first use, since start-up is a measure of its own.
import "../../dist/services/client/launching.js";
import { learningStandIn, learnOptions } from "./learning.mjs";
import { standIn } from "./workload.mjs";

const RUN = "bench";
const WARM_UP_SHARE = 1 / 3;
const [action, json] = process.argv.slice(2);
const workload = JSON.parse(json);
// As the command line does. The baseline is left as quick as it can be.
if (action !== "read") keepHeapSmall();
const made = [];
const command = action === "learn" ? learningStandIn(workload, made) : standIn(workload);
const client = await connect({ run: RUN, agents: { command } });
const store = await openStore(client.location, console.error);

function checked({ status, tasks, spend }) {
  if (status !== "done" || tasks.some((task) => task.status !== "ok"))
    throw new Error(`the run is ${status}, or not ok`);
  return { calls: spend.newCalls };
}

/** Says that it is ready, and stays until its input ends. */
function untilReleased() {
  console.log("ready");
  return once(process.stdin.resume(), "end");
}

const ACTIONS = {
  run: async () => checked(await client.run({ concurrency: workload.slots })),
  /** Processor time is counted from when the code is warm to the last call's end, so it holds no start or close. */
  async coordinate() {
    const [workers, usedMs] = [new Set(), []];
    const onEvent = ({ type, data }) => {
      if (type === "call.claimed") workers.add(data.worker);
      if (type !== "call.ended") return;
      const { user, system } = process.cpuUsage();
      usedMs.push((user + system) / 1000);
    };
    const { calls } = checked(await client.run({ concurrency: 0 }, { onEvent }));
    if (usedMs.length !== calls) throw new Error(`${usedMs.length} of ${calls} calls were seen to end`);
    const warm = usedMs.slice(Math.floor(calls * WARM_UP_SHARE));
    return { calls, workers: workers.size, cpuMsPerCall: (warm.at(-1) - warm[0]) / (warm.length - 1) };
  },
  async learn() {
    const begunMs = {};
    const onStep = ({ step }) => {
      begunMs[step] ??= performance.now() - start;
    };
    const { status, verdict } = await client.learn(learnOptions(workload), { onStep });
    if (verdict !== "better") throw new Error(`the learning is ${status}, with the verdict ${verdict}`);
    return { made, begunMs };
  },
  status: async () => checked(await client.status()),
  async read() {
    let events = 0;
    for await (const { data } of new Log(store, RUN).stored()) events += readMessage(data).events.length;
    return { events };
  },
  async rebuild() {
    const { record, scope } = await loadPast(store, RUN);
    return { ...checked(summarizeRun(record, scope)), lessons: lessonsOf(record, scope.tasks).length };
  },
  hold: untilReleased,
  work() {
    const drain = new AbortController();
    const onReady = () => untilReleased().then(() => drain.abort());
    return client.work({ concurrency: workload.slots, drain: drain.signal, onReady });
  },
};

if (action === "learn") await import("../../dist/services/client/learning.js");
await client.isHealthy();
const start = performance.now();
const result = await ACTIONS[action]();
const [ms, { maxRSS, userCPUTime, systemCPUTime }] = [performance.now() - start, process.resourceUsage()];
console.log(
  JSON.stringify({ ...result, ms, peakMb: (maxRSS * 1024) / 1e6, cpuMs: (userCPUTime + systemCPUTime) / 1000 }),
);
await Promise.all([client.close(), store.close()]);
