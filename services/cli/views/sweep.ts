import { dollars } from "../../base/money.ts";
import { counted, figure } from "../../base/wording.ts";
import type { SweepPlan, SweepResult } from "../../client/index.ts";
import { settingsChapter } from "../../outputs/report/setting-sections.ts";
import { aboutUsd, span } from "./forecast.ts";
import { forecast } from "./plan.ts";
import { chapterLines } from "./report.ts";
import { statusText } from "./summary.ts";
import { firstFew, table } from "./table.ts";

const MAX_PROBLEM_ROWS = 10;

function headline({ sweep, runs }: SweepPlan): string {
  const finished = runs.filter(({ calls }) => calls.max === 0).length;
  return `Plan for the sweep ${sweep}: ${counted(runs.length, "run")}${finished > 0 ? ` (${finished} finished)` : ""}`;
}

function totals(plan: SweepPlan): string[] {
  const { questions, usd } = plan.judging;
  const stale = plan.runs.filter((run) => run.stale).length;
  return [
    forecast({ ...plan, basis: plan.runs.flatMap(({ basis }) => basis) }),
    questions.max > 0 && `Judging: ${span(questions, figure)} questions, ${aboutUsd(usd)}.`,
    stale > 0 &&
      `Finished tasks of ${counted(stale, "run")} may be paid for again, because a prompt or a lesson changes. --keep-stale keeps them.`,
  ].filter((line) => line !== false);
}

export function shortSweepPlan(plan: SweepPlan): string[] {
  return [headline(plan), ...totals(plan)];
}

export function fullSweepPlan(plan: SweepPlan): string[] {
  const rows = plan.runs.map(({ run, tasks, calls, usd }) => [
    run,
    figure(tasks.length),
    span(calls, figure),
    usd ? span(usd, dollars) : "unknown",
  ]);
  return [headline(plan), "", ...table([["RUN", "TASKS", "CALLS", "COST"], ...rows]), "", ...totals(plan)];
}

/** It ends with the table. */
export function sweepLines({ sweep, status, reason, runs, spend, report }: SweepResult): string[] {
  const done = runs.filter((run) => run.status === "done");
  const problems = done.flatMap(({ run, notOk }) =>
    notOk.length > 0 ? `  ${counted(notOk.length, "task")} not ok; see "harness2 status --run ${run}"` : [],
  );
  const budget = spend.budgetUsd === null ? "" : ` of ${dollars(spend.budgetUsd)}`;
  const chapter = settingsChapter(report);
  return [
    `Sweep ${sweep}: ${statusText({ status, reason })}, ${done.length} of ${counted(runs.length, "run")} done`,
    ...firstFew(problems, MAX_PROBLEM_ROWS),
    `Spent now: ${dollars(spend.newUsd)} in ${counted(spend.newCalls, "call")}. In all: ${dollars(spend.usd)}${budget}`,
    ...(status === "done" ? [] : ["Repeat the command to go on. All that is finished is kept."]),
    ...(chapter
      ? [`"harness2 report ${sweep}" gives this table again, with each run's own.`, "", ...chapterLines([chapter])]
      : []),
  ];
}
