import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export function main({ global }: Invocation) {
  return withClient(global, async (client) => {
    // The views are loaded while the server starts.
    const [summary, { summaryLines }, { staffingLines }] = await Promise.all([
      client.status(),
      import("../views/summary.ts"),
      import("../views/staffing.ts"),
    ]);
    show(global, summary, [...summaryLines(summary, client.resultsOf(summary.run)), ...staffingLines(summary)]);
  });
}
