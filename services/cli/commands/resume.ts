import { parseRunOptions, type RunOptions } from "../../launch/settings/run-options.ts";
import { exitCodeOf } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { summaryLines } from "../views/summary.ts";
import { watchLaunch } from "../watch-launch.ts";
import { withClient } from "../with-client.ts";

export function main({ global, flags }: Invocation<RunOptions>) {
  const { concurrency, budgetUsd, detach } = parseRunOptions(flags);
  return withClient(global, async (client) => {
    const summary = await watchLaunch((hooks) => client.resume({ concurrency, budgetUsd, detach }, hooks));
    show(global, summary, summaryLines(summary, client.resultsOf(summary.run)));
    return exitCodeOf(summary);
  });
}
