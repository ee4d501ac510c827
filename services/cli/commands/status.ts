import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { staffingLines } from "../views/staffing.ts";
import { summaryLines } from "../views/summary.ts";
import { withClient } from "../with-client.ts";

export function main({ global }: Invocation) {
  return withClient(global, async (client) => {
    const summary = await client.status();
    show(global, summary, [...summaryLines(summary, client.resultsOf(summary.run)), ...staffingLines(summary)]);
  });
}
