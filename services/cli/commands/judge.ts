import { costText, dollars } from "../../base/money.ts";
import { flagOf } from "../../base/parsing/flag-name.ts";
import { refusal } from "../../base/refusal.ts";
import { counted, oneLine } from "../../base/wording.ts";
import type { Client, JudgeOptions, JudgeSummary } from "../../client/index.ts";
import { exitCodeFor } from "../exit-codes.ts";
import { interruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { note, show } from "../terminal.ts";
import { judgingPlanLines, verdictsLines } from "../views/judging.ts";
import { judgingProgressLine } from "../views/progress.ts";
import { nextStepOfJudging, statusText } from "../views/summary.ts";
import { firstFew } from "../views/table.ts";
import { withClient } from "../with-client.ts";

const PROGRESS_INTERVAL_MS = 5_000;
const MAX_UNGRADED_ROWS = 20;
const FILL_GAPS = 'To ask only for what is missing, run "harness2 judge" without --regrade.';

function ungradedIn({ tasks }: JudgeSummary): string[] {
  return tasks.flatMap(({ id, arms }) =>
    Object.entries(arms).flatMap(([arm, { ungraded }]) => (ungraded ? [`  ${id} ${arm}: ${oneLine(ungraded)}`] : [])),
  );
}

async function showVerdicts(client: Client, global: Invocation["global"], task: string, others: object) {
  const [other] = Object.keys(others);
  if (other)
    throw refusal("--show", `only reads what is stored, so it takes no ${flagOf(other)}; leave one of them out`);
  const verdicts = await client.verdicts(task);
  show(global, verdicts, verdictsLines(verdicts));
}

export function main({ global, flags: given }: Invocation<JudgeOptions & { dryRun?: boolean; show?: string }>) {
  const { show: task, ...others } = given;
  const { dryRun, ...flags } = others;
  return withClient(global, async (client) => {
    if (task !== undefined) return showVerdicts(client, global, task, others);
    if (dryRun) {
      const plan = await client.planJudging(flags);
      return show(global, plan, judgingPlanLines(plan));
    }
    let shownAt = Number.NEGATIVE_INFINITY;
    const summary = await client.judge(flags, {
      signal: interruption("Stopping; the verdicts so far are kept."),
      onProgress(progress) {
        if (performance.now() - shownAt < PROGRESS_INTERVAL_MS) return;
        shownAt = performance.now();
        note(judgingProgressLine(progress));
      },
    });
    const { run, status, tasks, judge, newCalls, newUsd } = summary;
    const ungraded = ungradedIn(summary);
    const graded = tasks.flatMap(({ arms }) => Object.keys(arms)).length - ungraded.length;
    show(global, summary, [
      `Judging of ${run}: ${statusText(summary)}, ${graded} graded, ${ungraded.length} ungraded`,
      ...(status === "running" ? [] : firstFew(ungraded, MAX_UNGRADED_ROWS)),
      `Spent now: ${dollars(newUsd)} in ${counted(newCalls, "call")}. All judging of this run: ${costText(judge)}`,
      'The scores are in "harness2 report", and the reasons in "harness2 judge --show TASK".',
      ...(flags.regrade && status === "done" && ungraded.length > 0 ? [FILL_GAPS] : []),
      ...nextStepOfJudging(status),
    ]);
    return exitCodeFor(status, ungraded.length === 0);
  });
}
