import { parseRunOptions, type RunOptions } from "../../launch/settings/run-options.ts";
import { exitCodeOf, exitCodeOfEval } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { note, show } from "../terminal.ts";
import { newSpendLines } from "../views/learning.ts";
import { standingLines } from "../views/standing.ts";
import { watchLaunch } from "../watch-launch.ts";
import { withClient } from "../with-client.ts";

export function main({ global, flags }: Invocation<RunOptions>) {
  const { concurrency, budgetUsd, detach } = parseRunOptions(flags);
  return withClient(global, async (client) => {
    const summary = await watchLaunch((hooks) =>
      client.resume({ concurrency, budgetUsd, detach }, { ...hooks, onLearnPlan: hooks.onPlan }),
    );
    if (summary.learning) newSpendLines(summary.learning).forEach(note);
    show(global, summary, await standingLines(summary, client.resultsOf(summary.run)));
    const result = summary.learning ?? summary.evaluation;
    return result ? exitCodeOfEval(result) : exitCodeOf(summary);
  });
}
