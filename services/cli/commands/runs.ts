import { dollars } from "../../base/money.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { table } from "../views/table.ts";
import { withClient } from "../with-client.ts";

export async function main({ global }: Invocation) {
  const runs = await withClient(global, (client) => client.runs());
  const rows = runs.map(({ run, status, tasks, usd, bytes, updated }) => [
    run,
    status,
    String(tasks),
    dollars(usd),
    `${(bytes / 1e6).toFixed(2)} MB`,
    new Date(updated).toISOString().replace(/\.\d+/, ""),
  ]);
  const lines = table([["RUN", "STATUS", "TASKS", "SPENT", "SIZE", "UPDATED"], ...rows]);
  show(global, runs, runs.length > 0 ? lines : ['There are no runs. "harness2 run" starts one.']);
}
