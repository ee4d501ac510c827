// `viewer.ts TASKS REPEATS` prints how long `harness2 ui` takes to answer what each page asks, as JSON.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { openStore } from "../../services/store/connection.ts";
import { newServedProject } from "../support/project.ts";
import { enlarge } from "../viewer/enlarged.ts";

const SAMPLES_PER_REPEAT = 10;
const [count, repeats] = process.argv.slice(2).map(Number);
const samples = SAMPLES_PER_REPEAT * repeats;

const project = await newServedProject({ settings: { k: 2 } });
await project.run({ run: "r" });
const client = await project.connect();
const store = await openStore(client.location, console.error);
const { tasks, finish } = await enlarge(store, "r", count);
await finish(tasks.slice(0, -samples));

const ui = project.cli(["ui", "--port", "0"]);
const { value: url } = await createInterface(ui.stdout)[Symbol.asyncIterator]().next();
const cookie = (await fetch(url, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];

async function ask(name: string, params = {}) {
  const address = new URL(`/api/${name}?${new URLSearchParams({ run: "r", ...params })}`, url);
  const response = await fetch(address, { headers: { cookie } });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const runPage = (params = {}) => Promise.all(["overview", "tasks", "position"].map((name) => ask(name, params)));
const times: Record<string, { ms: number; busyMs: number }[]> = {};
/** How long the viewer's main thread has run, which other work on the machine changes little. */
const busyMs = () => Number.parseInt(readFileSync(`/proc/${ui.pid}/schedstat`, "utf8"), 10) / 1e6;

async function timed<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const [start, busy] = [performance.now(), busyMs()];
  const result = await work();
  times[name] = [...(times[name] ?? []), { ms: performance.now() - start, busyMs: busyMs() - busy }];
  return result;
}

try {
  const [, , { total }] = await timed("the first page", runPage);
  for (let sample = 0; sample < samples; sample++) {
    const within = (length: number) => Math.ceil((length * (sample + 0.5)) / samples);
    await timed("a page of tasks", () => ask("tasks", { page: within(count / 50) }));
    await timed("a task", () => ask("task", { task: `tax/t${within(count - samples)}` }));
    await timed("a move of the slider", async () => runPage({ at: (await ask("seek", { index: within(total) })).seq }));
  }
  await runPage();
  for (const [index, task] of tasks.slice(-samples).entries()) {
    await finish([task]);
    const [{ counts }] = await timed("a live update", runPage);
    if (counts.ok !== count - samples + index + 1) throw new Error(`the page shows ${counts.ok} tasks as ended`);
  }
  console.log(JSON.stringify(times));
} finally {
  ui.kill("SIGINT");
  await Promise.all([ui, store.close(), client.close()]);
}
process.exit();
