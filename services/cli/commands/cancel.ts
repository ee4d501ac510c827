import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { headline, judgingLines } from "../views/summary.ts";
import { withClient } from "../with-client.ts";

export async function main({ global }: Invocation) {
  const summary = await withClient(global, (client) => client.cancel());
  show(global, summary, [headline(summary), ...judgingLines(summary)]);
}
