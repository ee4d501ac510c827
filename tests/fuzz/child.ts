// The process in which one target runs. Before each input it notes that in `folder`, so that a crash still names it.
import { ftruncateSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Job } from "./fuzz.ts";
import { diceOf, type Target } from "./target.ts";

// A busy parser runs no timer, so a thread keeps the limits. Processor time is the same on a loaded machine.
const WATCH = `
const { tried, inputSeconds, idleSeconds, memoryMib } = require("node:worker_threads").workerData;
const clocks = () => [Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1e6, process.uptime()];
let [seen, start] = [0, clocks()];
setInterval(() => {
  if (tried[0] !== seen || seen === 0) [seen, start] = [tried[0], clocks()];
  const [busy, waited] = clocks().map((now, index) => now - start[index]);
  const fault =
    (process.memoryUsage.rss() > memoryMib * 2 ** 20 && "It took more than " + memoryMib + " MiB") ||
    (busy > inputSeconds && "It took more than " + inputSeconds + " s") ||
    (waited > idleSeconds && "It hung");
  if (!fault) return;
  require("node:fs").writeSync(2, fault);
  process.kill(process.pid, "SIGKILL");
}, 20);
`;
const IDLE_SECONDS = 120;

const { module, folder, seed, seconds, inputs, ...limits }: Job = JSON.parse(process.argv[2]);
const { target }: { target: Target } = await import(module);
const tried = new Int32Array(new SharedArrayBuffer(4));
new Worker(WATCH, { eval: true, execArgv: [], workerData: { tried, idleSeconds: IDLE_SECONDS, ...limits } }).unref();

const [noteFile, inputFile] = ["note", "input"].map((name) => openSync(join(folder, name), "w"));
const overwrite = (file: number, bytes: Buffer) => ftruncateSync(file, writeSync(file, bytes, 0, bytes.length, 0));
const cpuSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
const until = cpuSeconds() + (seconds ?? Infinity);
const outcomes: Record<string, number> = {};

for (let next = seed; next < seed + (inputs ?? Infinity) && cpuSeconds() < until; next++) {
  const input = target.make(diceOf(next));
  overwrite(noteFile, Buffer.from(JSON.stringify({ seed: next, name: input.name })));
  overwrite(inputFile, input.bytes);
  tried[0]++;
  const outcome = await target.check(input);
  outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
}
await target.close?.();
console.log(JSON.stringify(outcomes));
