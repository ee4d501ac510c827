import { CONTROL, Mode } from "../../../events/refine/terms.ts";
import type { RunStatus } from "../../../machines/run.ts";
import { grouped } from "../../base/lists.ts";
import { assumptionText, costText, dollars, spendText } from "../../base/money.ts";
import { benchmarkText, counted, oneLine } from "../../base/wording.ts";
import { savingsText } from "../../outputs/report/thrift-wording.ts";
import { meaningOf, nextStepOfLaunch, STOPPED } from "../../projections/next-steps.ts";
import { NOTE_KINDS } from "../../projections/notes.ts";
import type { ModeSummary, RunSummary, TaskSummary } from "../../projections/refine/summary.ts";
import { savingsOf } from "../../projections/refine/thrift.ts";
import { firstFew, table } from "./table.ts";

const MAX_PROBLEM_ROWS = 20;
const MAX_NOTE_ROWS = 8;
const MAX_PROBLEM_CHARS = 400;

function modeCell(mode: Pick<ModeSummary, "selection" | "lesson"> | undefined, isStopped = false): string {
  if (!mode?.selection) return "-";
  const { label, fallback } = mode.selection;
  if (isStopped) return `${label} (not refined)`;
  return `${label ?? "no result"}${fallback ? " (fallback)" : ""}${mode.lesson ? " + lesson" : ""}`;
}

const lineOf = (id: string, text: string) => `  ${id}: ${oneLine(text, MAX_PROBLEM_CHARS)}`;

/** Tasks that share their next steps are listed together, above those steps. */
function problemLines(tasks: TaskSummary[]): string[] {
  const troubled = tasks.filter(({ errors }) => errors.length > 0);
  return grouped(troubled, ({ nextSteps }) => nextSteps.join()).flatMap(([, group]) => {
    const problems = group.flatMap(({ id, errors }) => errors.map((error) => lineOf(id, error)));
    return [...firstFew(problems, MAX_PROBLEM_ROWS), ...(group[0]?.nextSteps ?? []).map((step) => `    Next: ${step}`)];
  });
}

/** Each kind has its own room, so that a common note cannot hide a rare one. */
function noteLines(tasks: TaskSummary[]): string[] {
  const ofKind = (wanted: string) =>
    tasks.flatMap(({ id, notes }) => notes.flatMap(({ kind, text }) => (kind === wanted ? lineOf(id, text) : [])));
  const stale = tasks.flatMap(({ id, stale }) => stale.map((change) => lineOf(id, `kept, though ${change}`)));
  return [...NOTE_KINDS.map(ofKind), stale].flatMap((lines) => firstFew(lines, MAX_NOTE_ROWS));
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [heading, ...lines, ""] : [];
}

function meaningLines(tasks: TaskSummary[]): string[] {
  const statuses = [...new Set(tasks.map(({ status }) => status))];
  return statuses.flatMap((status) => (meaningOf(status) ? `  "${status}" means that ${meaningOf(status)}.` : []));
}

function thriftLines({ tasks, spend }: RunSummary): string[] {
  const thrifts = tasks.flatMap(({ thrift }) => thrift ?? []);
  return thrifts.length > 0 ? [`Thrifty: ${savingsText(savingsOf(thrifts, spend.byRole))}`] : [];
}

export function statusText({ status, reason }: Pick<RunSummary, "status" | "reason">): string {
  return reason ? `${status} (${reason})` : status;
}

export function headline({ run, tasks, ...standing }: RunSummary): string {
  const ok = tasks.filter((task) => task.status === "ok").length;
  const count = tasks.length > 0 ? `, ${ok} of ${counted(tasks.length, "task")} ok` : "";
  return `Run ${run}: ${statusText(standing)}${count}`;
}

export function nextStepOfJudging(status: RunStatus): string[] {
  if (status === "running") return ['"harness2 status" shows how the judging stands, and "harness2 pause" stops it.'];
  return STOPPED.includes(status) ? ['To continue the judging, run "harness2 judge" again.'] : [];
}

export function judgingLines({ judging }: RunSummary): string[] {
  if (!judging) return [];
  return [
    `Judging: ${statusText(judging)}`,
    ...(judging.status === "running" ? [] : nextStepOfJudging(judging.status)),
  ];
}

export function summaryLines(summary: RunSummary, results: string): string[] {
  const { tasks, spend, status } = summary;
  const modes = Mode.options.filter((mode) => tasks.some((task) => task.modes[mode]));
  const controls = tasks.some((task) => task.control) ? [CONTROL] : [];
  const head = ["TASK", "STATUS", ...[...modes, ...controls].map((arm) => arm.toUpperCase()), "COST"];
  const rows = tasks.map((task) => [
    task.id,
    task.reused ? `${task.status} (reused)` : task.status,
    ...modes.map((mode) => modeCell(task.modes[mode], task.thrift?.triage === "stop")),
    ...controls.map(() => modeCell(task.control && { selection: task.control, lesson: false })),
    costText(task.cost),
  ]);
  const [assumption, next] = [assumptionText(spend), nextStepOfLaunch(status)];

  return [
    headline(summary),
    ...benchmarkLines(summary),
    "",
    ...(rows.length > 0 ? [...table([head, ...rows]), ""] : []),
    ...section("Problems", [...problemLines(tasks), ...meaningLines(tasks)]),
    ...section("Worth knowing", noteLines(tasks)),
    `Spent: ${spendText(spend)}; in the last launch, ${dollars(spend.newUsd)} in ${counted(spend.newCalls, "call")}`,
    ...(assumption ? [`  ${assumption}`] : []),
    ...thriftLines(summary),
    `Results: ${results}`,
    ...(next ? [next] : []),
    ...judgingLines(summary),
  ];
}

export function benchmarkLines({ benchmark }: RunSummary): string[] {
  return benchmark ? [`Benchmark: ${benchmarkText(benchmark)}`] : [];
}
