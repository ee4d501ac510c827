import type { Side } from "../../../events/compare/terms.ts";
import type { Digest } from "../../../events/digest.ts";
import type { BenchmarkData } from "../../../events/launch.ts";
import type { Arm } from "../../../events/refine/terms.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { sum } from "../../base/lists.ts";
import { costIn } from "../../base/money.ts";
import { type Delivery, NOT_RUN } from "../arms.ts";
import { standingPass } from "../changes.ts";
import { deliveriesIn } from "../deliveries.ts";
import { latestLaunch, type RunRecord } from "../run-record.ts";
import type { Scope } from "../scope.ts";
import { roundUsd, sumOf } from "../spend.ts";
import type { Cost } from "../summary.ts";
import { type Grades, gradeOf } from "./grades.ts";

export type ArmName = "base" | Arm | Side;

/** Its cost is that of one rollout where it is a mean of several, as `base` is, and includes the bases for the others. */
export interface GradedArm extends Cost {
  /** From 0 to 1, or null when ungraded. For `base`, like `allPass`, it is the mean of the bases. */
  score: number | null;
  allPass: number | null;
  /** Why it is ungraded. */
  ungraded: string | null;
  /** Stages that fell back. */
  fellBack: number;
  selectionFallback: boolean;
  /** Rollouts lost to an outage, so that it had fewer than planned. */
  failedRollouts: number;
}

export interface GradedTask {
  id: string;
  domain: string;
  /** In its domain's stream, from 1. */
  position: number;
  /** It was kept by --keep-stale. */
  stale: boolean;
  arms: Partial<Record<ArmName, GradedArm>>;
}

export interface Gradebook {
  run: string;
  /** For an eval, its repeats. */
  k: number;
  /** As of the latest launch, whose tasks are the ones that count. */
  benchmark?: BenchmarkData;
  /** Where the latest judging read its rubrics, if not from the run itself. */
  rubricsFrom?: BenchmarkData;
  judge: Cost;
  /** The models or programs whose verdicts count. A check is not among them. */
  judges: string[];
  tasks: GradedTask[];
}

/** What an arm delivered. `rollout` says which base, from 1. A null output is nothing. */
export interface ArmOutput {
  arm: ArmName;
  rollout: number | null;
  output: Digest | null;
}

/** Every output that counts in a task's scores. */
export function armOutputs(record: RunRecord, scope: Scope, id: string): ArmOutput[] {
  const task = scope.taskById.get(id);
  return [...(task ? deliveriesIn(record, scope, task) : [])].flatMap(([arm, { outputs, rollouts }]) =>
    outputs.map((output, index) => ({ arm: arm as ArmName, rollout: rollouts?.[index] ?? null, output })),
  );
}

export function gradeArm(grades: Grades, task: string, delivery: Delivery): GradedArm {
  const { outputs, rollouts, calls, failedRollouts, fellBack, selectionFallback } = delivery;
  const all = outputs.map((output) => gradeOf(grades, task, output));
  const ungraded = delivery.problem ?? all.find((grade) => "problem" in grade)?.problem ?? null;
  const mean = (key: "score" | "allPass") =>
    ungraded ? null : sum(all.map((grade) => ("score" in grade ? grade[key] : 0))) / all.length;

  const { usd, assumedUsd, unpricedCalls } = sumOf(calls.map(({ cost }) => cost));
  const share = (total: number) => (rollouts ? roundUsd(total / Math.max(calls.length, 1)) : total);
  const cost = costIn({ usd: share(usd), assumedUsd: share(assumedUsd), unpricedCalls });
  return {
    score: mean("score"),
    allPass: mean("allPass"),
    ungraded,
    ...cost,
    fellBack,
    selectionFallback,
    failedRollouts,
  };
}

export function gradebookFrom(record: RunRecord, scope: Scope, grades: Grades): Gradebook {
  const { arms: ofMethod } = scope.method.projection;
  const planned = ofMethod?.planned(scope.pins) ?? [];
  function gradeTask(task: PinnedTask, index: number): GradedTask {
    const { id, domain } = task;
    const pass = standingPass(record, scope, task);
    const deliveries = new Map([
      ...planned.map((arm) => [arm, NOT_RUN] as const),
      ...deliveriesIn(record, scope, task),
    ]);
    const arms = [...deliveries].map(([arm, delivery]) => [arm, gradeArm(grades, id, delivery)]);
    return { id, domain, position: index + 1, stale: Boolean(pass?.stale.length), arms: Object.fromEntries(arms) };
  }
  const judges = [...new Set([...grades.questions.values()].flatMap(({ judge }) => judge ?? []))].sort();
  const tasks = [...scope.domains.values()].flatMap((members) => members.map(gradeTask));
  const [benchmark, rubricsFrom] = [scope.pins.benchmark, latestLaunch(grades.record)?.pins.benchmark];
  const data = { ...(benchmark && { benchmark }), ...(rubricsFrom && { rubricsFrom }) };
  return {
    run: record.name,
    k: ofMethod?.samples(scope.pins) ?? 1,
    ...data,
    judge: costIn(grades.record.ledger.total),
    judges,
    tasks,
  };
}
