// What a thrifty run saved, and what its audits say that stopping lost.
import { Mode } from "../../../events/refine/terms.ts";
import { NOT_RUN } from "../../projections/arms.ts";
import { standingPass } from "../../projections/changes.ts";
import { type GradedArm, type GradedTask, gradeArm } from "../../projections/grade/gradebook.ts";
import type { Grades } from "../../projections/grade/grades.ts";
import { callsBeforeModes } from "../../projections/refine/deliveries.ts";
import type { RefinePass, RefineRecord, RefineScope } from "../../projections/refine/record.ts";
import { type Savings, savingsOf, thriftOf } from "../../projections/refine/thrift.ts";
import { type PairedDifference, pairedDifference } from "../statistics/difference.ts";

export interface Thrift extends Savings {
  /** For each audited task, the base that it would have stopped with. */
  audits: { task: string; stopping: GradedArm }[];
}

export interface ThriftReport extends Thrift {
  /** On the audited tasks, each mode's score minus that of stopping. */
  lost: (PairedDifference & { arm: Mode })[];
}

function auditOf(pass: RefinePass, grades: Grades): Thrift["audits"] {
  const best = pass.calls.get(pass.triage?.best ?? "")?.outcome;
  if (pass.triage?.decision !== "audit" || best?.kind !== "rollout") return [];
  const task = pass.inputs.task.id;
  const delivery = {
    ...NOT_RUN,
    problem: null,
    outputs: [best.verification ?? best.output],
    calls: callsBeforeModes(pass),
  };
  return [{ task, stopping: gradeArm(grades, task, delivery) }];
}

/** Undefined unless the run's latest launch is thrifty. */
export function thriftFrom(record: RefineRecord, scope: RefineScope, grades: Grades): Thrift | undefined {
  if (!scope.pins.thrifty) return undefined;
  const passes = scope.tasks.flatMap((task) => standingPass(record, scope, task) ?? []);
  const savings = savingsOf(
    passes.flatMap((pass) => thriftOf(pass) ?? []),
    Object.fromEntries(record.ledger.byRole),
  );
  return { ...savings, audits: passes.flatMap((pass) => auditOf(pass, grades)) };
}

export function thriftReport(thrift: Thrift, tasks: GradedTask[], confidence: number): ThriftReport {
  const armsOf = new Map(tasks.map(({ id, arms }) => [id, arms]));
  const modes = Mode.options.filter((mode) => thrift.audits.some(({ task }) => armsOf.get(task)?.[mode]));
  const lost = modes.map((arm) => ({
    arm,
    ...pairedDifference(
      thrift.audits.map(({ task, stopping }) => [armsOf.get(task)?.[arm], stopping]),
      confidence,
    ),
  }));
  return { ...thrift, lost };
}
