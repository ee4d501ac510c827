import { CONTROL, Mode } from "../../../events/refine/terms.ts";
import type { RunStatus } from "../../../machines/run.ts";
import { costText, dollars, spendText } from "../../base/money.ts";
import { benchmarkText, counted, oneLine } from "../../base/wording.ts";
import type { ModeSummary, RunSummary, TaskSummary } from "../../projections/refine/summary.ts";
import { firstFew, table } from "./table.ts";

const MAX_PROBLEM_ROWS = 20;
const MAX_PROBLEM_CHARS = 400;
const STOPPED: RunSummary["status"][] = ["paused", "interrupted", "cancelled"];

function modeCell(mode: Pick<ModeSummary, "selection" | "lesson"> | undefined): string {
  if (!mode?.selection) return "-";
  const { label, fallback } = mode.selection;
  return `${label ?? "no result"}${fallback ? " (fallback)" : ""}${mode.lesson ? " + lesson" : ""}`;
}

function problemsOf({ id, errors, stale }: TaskSummary): string[] {
  const problems = [...errors, ...stale.map((change) => `kept, though ${change}`)];
  return problems.map((problem) => `  ${id}: ${oneLine(problem, MAX_PROBLEM_CHARS)}`);
}

export function headline({ run, status, reason, tasks }: RunSummary): string {
  const ok = tasks.filter((task) => task.status === "ok").length;
  return `Run ${run}: ${status}${reason ? ` (${reason})` : ""}, ${ok} of ${counted(tasks.length, "task")} ok`;
}

export function nextStepOfJudging(status: RunStatus): string[] {
  if (status === "running") return ['"harness2 status" shows how the judging stands, and "harness2 pause" stops it.'];
  return STOPPED.includes(status) ? ['To continue the judging, run "harness2 judge" again.'] : [];
}

export function judgingLines({ judging }: RunSummary): string[] {
  if (!judging) return [];
  const { status, reason } = judging;
  return [
    `Judging: ${status}${reason ? ` (${reason})` : ""}`,
    ...(status === "running" ? [] : nextStepOfJudging(status)),
  ];
}

export function summaryLines(summary: RunSummary, results: string): string[] {
  const { tasks, spend, status } = summary;
  const modes = Mode.options.filter((mode) => tasks.some((task) => task.modes[mode]));
  const controls = tasks.some((task) => task.control) ? [CONTROL] : [];
  const rows = tasks.map((task) => [
    task.id,
    task.reused ? `${task.status} (reused)` : task.status,
    ...modes.map((mode) => modeCell(task.modes[mode])),
    ...controls.map(() => modeCell(task.control && { selection: task.control, lesson: false })),
    costText(task.cost),
  ]);
  const problems = firstFew(tasks.flatMap(problemsOf), MAX_PROBLEM_ROWS);
  return [
    headline(summary),
    ...(summary.benchmark ? [`Benchmark: ${benchmarkText(summary.benchmark)}`] : []),
    "",
    ...table([["TASK", "STATUS", ...[...modes, ...controls].map((arm) => arm.toUpperCase()), "COST"], ...rows]),
    "",
    ...(problems.length > 0 ? ["Problems", ...problems, ""] : []),
    `Spent: ${spendText(spend)}; in the last launch, ${dollars(spend.newUsd)} in ${counted(spend.newCalls, "call")}`,
    `Results: ${results}`,
    ...(STOPPED.includes(status) ? ['To continue, repeat the command that started it, or use "harness2 resume".'] : []),
    ...judgingLines(summary),
  ];
}
