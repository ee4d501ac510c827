import type { RunOptions } from "../../launch/settings/run-options.ts";
import { exitCodeOf } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { summaryLines } from "../views/summary.ts";
import { watchLaunch } from "../watch-launch.ts";
import { withClient } from "../with-client.ts";
import { main as plan } from "./plan.ts";

export function main({ operands, global, flags: { dryRun, ...flags } }: Invocation<RunOptions & { dryRun?: boolean }>) {
  if (dryRun) return plan({ operands, global, flags });
  return withClient(global, async (client) => {
    const summary = await watchLaunch((hooks) => client.run(flags, hooks));
    show(global, summary, summaryLines(summary, client.resultsOf(summary.run)));
    return exitCodeOf(summary);
  });
}
