import { serveHealth } from "../health-endpoint.ts";
import { interruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { note } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export function main({ global, flags: { health, ...listening } }: Invocation<{ health?: string }>) {
  return withClient({ ...global, ...listening }, async (client) => {
    await serveHealth(health, client);
    const signal = interruption("Stopping; live runs go on when a coordinator is back.");
    await client.serve({ signal, onReady: () => note("Serving. Live runs are coordinated here.") });
  });
}
