// `node engine.mjs ADDRESS JSON` runs a workload's call graph as Temporal workflows whose activities do nothing.
import { fileURLToPath } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { domainsOf, phasesOf } from "../workload.mjs";

const [address, json] = process.argv.slice(2);
const workload = JSON.parse(json);
const taskQueue = "bench";
let calls = 0;

Runtime.install({ logger: new DefaultLogger("ERROR") });
const connection = await NativeConnection.connect({ address });
const worker = await Worker.create({
  connection,
  taskQueue,
  workflowsPath: fileURLToPath(new URL("workflows.js", import.meta.url)),
  activities: { call: async () => ++calls },
  maxConcurrentActivityTaskExecutions: workload.slots,
});
const client = new Client({ connection: await Connection.connect({ address }) });
const ms = await worker.runUntil(async () => {
  const start = performance.now();
  await Promise.all(
    domainsOf(workload).map((tasks, index) => {
      const args = [tasks.map((task) => phasesOf(task, workload.k))];
      return client.workflow.execute("domain", { taskQueue, workflowId: `domain-${index}`, args });
    }),
  );
  return performance.now() - start;
});
console.log(JSON.stringify({ calls, ms }));
await Promise.all([connection.close(), client.connection.close()]);
