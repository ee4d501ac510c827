import { type Digest, digestOf } from "../../events/digest.ts";
import type { BenchmarkData } from "../../events/launch.ts";
import { Mode, type PinnedTask, type WorkRole } from "../../events/refine/terms.ts";
import type { TaskEventOf, TaskStatus } from "../../events/task-events.ts";
import { roundsOf, stageLabels } from "../../machines/refine/labels.ts";
import type { RunStatus } from "../../machines/run.ts";
import type { RunRecord } from "./run-record.ts";
import { inputsFor, type Scope } from "./scope.ts";
import { emptyTally, sumOf, type Tally } from "./spend.ts";
import { changesBetween, promptsReadBy } from "./staleness.ts";
import type { CallRecord, ModeRecord, PassRecord, StageRecord } from "./task-record.ts";

export interface SelectionSummary {
  ok: boolean;
  label: string | null;
  fallback: boolean;
  trivial: boolean;
  why: string;
  /** Relative to the run's results folder. */
  output: string | null;
  harnessFingerprint: Digest | null;
  dropped: { label: string; cause: string }[];
}

/** What a result cost, reused calls included. */
export type Cost = Pick<Tally, "usd" | "unpricedCalls">;

export interface ModeSummary {
  stages: StageRecord[];
  selection: SelectionSummary | null;
  lesson: boolean;
  /** Why the reflector's lesson was not taken, if it gave one. */
  lessonProblem: string | null;
  promptsDigest: Digest;
  libraryFingerprint: Digest;
  /** The shared bases aside. */
  cost: Cost;
}

export interface TaskSummary {
  id: string;
  domain: string;
  /** `pending` until the latest launch has opened or kept a pass over it. */
  status: TaskStatus | "pending" | "unfinished" | "halted";
  /** It is finished, and the latest launch made no call for it. */
  reused: boolean;
  errors: string[];
  /** Changes that --keep-stale overrode. */
  stale: string[];
  cost: Cost;
  modes: Partial<Record<Mode, ModeSummary>>;
  /** The best-of-n arm, where it was asked for. */
  control?: SelectionSummary;
}

export interface RunSummary {
  run: string;
  status: RunStatus;
  /** Why the run stopped early. */
  reason: string | null;
  benchmark?: BenchmarkData;
  spend: Tally & {
    newUsd: number;
    newCalls: number;
    budgetUsd: number | null;
    byRole: Partial<Record<WorkRole, Tally>>;
  };
  tasks: TaskSummary[];
}

function costOf(calls: Iterable<CallRecord>): Cost {
  const { usd, unpricedCalls } = sumOf([...calls].map(({ cost }) => cost));
  return { usd, unpricedCalls };
}

function lessonProblemIn({ calls }: ModeRecord): string | null {
  const outcome = calls.find(({ role }) => role === "reflector")?.outcome;
  if (outcome?.kind === "failed") return outcome.message;
  return outcome?.kind === "no-lesson" ? (outcome.problem ?? null) : null;
}

function summarizeSelection({ id }: PinnedTask, selection: TaskEventOf<"selection.made">): SelectionSummary {
  const { ok, chosen, fallback, trivial, why, dropped, mode } = selection;
  const output = chosen && `tasks/${id}/${mode}/output`;
  return {
    ok,
    label: chosen?.label ?? null,
    fallback,
    trivial,
    why,
    output,
    harnessFingerprint: chosen?.harness ?? null,
    dropped,
  };
}

function summarizeMode({ inputs }: PassRecord, mode: Mode, record: ModeRecord): ModeSummary {
  const { selection } = record;
  const stages = stageLabels(roundsOf(mode, inputs.k)).flatMap((label) => record.stages.get(label) ?? []);
  return {
    stages: stages.map((stage) => ({ ...stage })),
    selection: selection ? summarizeSelection(inputs.task, selection) : null,
    lesson: Boolean(record.ending?.lesson),
    lessonProblem: lessonProblemIn(record),
    promptsDigest: digestOf(
      promptsReadBy({ ...inputs, modes: [mode], control: false }).map((name) => inputs.prompts[name]),
    ),
    libraryFingerprint: record.library ?? digestOf([]),
    cost: costOf(record.calls),
  };
}

/** The pass whose results count: none if the latest launch has yet to reach a task whose inputs it changed. */
export function standingPass(record: RunRecord, scope: Scope, task: PinnedTask): PassRecord | undefined {
  const pass = record.tasks.get(task.id)?.pass ?? undefined;
  if (!pass || pass.launch === scope.launch) return pass;
  const { inputs, prompts } = changesBetween(pass.inputs, inputsFor(scope, task));
  return inputs.length === 0 && (prompts.length === 0 || scope.pins.keepStale) ? pass : undefined;
}

export function summarizeTask(record: RunRecord, scope: Scope, task: PinnedTask): TaskSummary {
  const pass = standingPass(record, scope, task);
  const current = pass?.launch === scope.launch;
  const modes = Mode.options.flatMap((mode) =>
    pass?.modes[mode] ? [[mode, summarizeMode(pass, mode, pass.modes[mode])]] : [],
  );
  return {
    id: task.id,
    domain: task.domain,
    status: current ? (pass.status ?? "unfinished") : "pending",
    reused: current && pass.status !== null && pass.workedIn !== scope.launch,
    errors: pass?.errors ?? [],
    stale: pass?.stale ?? [],
    cost: costOf(pass?.calls.values() ?? []),
    modes: Object.fromEntries(modes),
    ...(pass?.control && { control: summarizeSelection(task, pass.control) }),
  };
}

export function summarizeSpend({ ledger }: RunRecord, scope: Scope): RunSummary["spend"] {
  const { usd: newUsd, calls: newCalls } = ledger.byLaunch.get(scope.launch) ?? emptyTally();
  const byRole = structuredClone(Object.fromEntries([...ledger.byRole].sort(([a], [b]) => (a < b ? -1 : 1))));
  return { ...ledger.total, newUsd, newCalls, budgetUsd: scope.pins.budgetUsd, byRole };
}

export function summarizeRun(record: RunRecord, scope: Scope): RunSummary {
  const { status, stop } = record.run.snapshot.context;
  return {
    run: record.name,
    status,
    reason: stop?.reason ?? null,
    ...(scope.pins.benchmark && { benchmark: scope.pins.benchmark }),
    spend: summarizeSpend(record, scope),
    tasks: scope.tasks.map((task) => summarizeTask(record, scope, task)),
  };
}
