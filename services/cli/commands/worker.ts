import type { WorkOptions } from "../../client/index.ts";
import { serveHealth } from "../health-endpoint.ts";
import { interruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { note } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export function main({ global, flags: { health, ...flags } }: Invocation<WorkOptions & { health?: string }>) {
  return withClient(global, async (client) => {
    await serveHealth(health, client);
    const drain = interruption("Draining: the calls under way will finish.");
    await client.work({ ...flags, drain, onReady: () => note("Ready for work.") });
  });
}
