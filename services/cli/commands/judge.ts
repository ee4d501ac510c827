import { costText, dollars } from "../../base/money.ts";
import { counted, oneLine } from "../../base/wording.ts";
import type { JudgeOptions, JudgeSummary } from "../../client/index.ts";
import { exitCodeFor } from "../exit-codes.ts";
import { interruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { note, show } from "../terminal.ts";
import { nextStepOfJudging } from "../views/summary.ts";
import { firstFew } from "../views/table.ts";
import { withClient } from "../with-client.ts";

const PROGRESS_INTERVAL_MS = 5_000;
const MAX_UNGRADED_ROWS = 20;

function ungradedIn({ tasks }: JudgeSummary): string[] {
  return tasks.flatMap(({ id, arms }) =>
    Object.entries(arms).flatMap(([arm, { ungraded }]) => (ungraded ? [`  ${id} ${arm}: ${oneLine(ungraded)}`] : [])),
  );
}

export function main({ global, flags }: Invocation<JudgeOptions>) {
  return withClient(global, async (client) => {
    let shownAt = Number.NEGATIVE_INFINITY;
    const summary = await client.judge(flags, {
      signal: interruption("Stopping; the verdicts so far are kept."),
      onProgress({ calls, questions, usd }) {
        if (performance.now() - shownAt < PROGRESS_INTERVAL_MS) return;
        shownAt = performance.now();
        note(`Judging ${counted(questions, "question")}: ${counted(calls, "call")} made, ${dollars(usd)} spent`);
      },
    });
    const { run, status, reason, tasks, judge, newCalls, newUsd } = summary;
    const ungraded = ungradedIn(summary);
    const graded = tasks.flatMap(({ arms }) => Object.keys(arms)).length - ungraded.length;
    show(global, summary, [
      `Judging of ${run}: ${status}${reason ? ` (${reason})` : ""}, ${graded} graded, ${ungraded.length} ungraded`,
      ...(status === "running" ? [] : firstFew(ungraded, MAX_UNGRADED_ROWS)),
      `Spent now: ${dollars(newUsd)} in ${counted(newCalls, "call")}. All judging of this run: ${costText(judge)}`,
      'The scores are in "harness2 report".',
      ...nextStepOfJudging(status),
    ]);
    return exitCodeFor(status, ungraded.length === 0);
  });
}
