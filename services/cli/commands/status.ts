import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export function main({ global }: Invocation) {
  return withClient(global, async (client) => {
    const summary = await client.status();
    // Loaded only now, so that they do not delay the server's start.
    const [{ standingLines }, { staffingLines }] = await Promise.all([
      import("../views/standing.ts"),
      import("../views/staffing.ts"),
    ]);
    const lines = await standingLines(summary, client.resultsOf(summary.run));
    show(global, summary, [...lines, ...staffingLines(summary)]);
  });
}
