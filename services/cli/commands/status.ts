import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export function main({ global }: Invocation) {
  return withClient(global, async (client) => {
    // The views are loaded while the server starts.
    const [summary, { standingLines }, { staffingLines }] = await Promise.all([
      client.status(),
      import("../views/standing.ts"),
      import("../views/staffing.ts"),
    ]);
    const lines = await standingLines(summary, client.resultsOf(summary.run));
    show(global, summary, [...lines, ...staffingLines(summary)]);
  });
}
