import type { Digest } from "../../events/digest.ts";
import type { PinnedTask } from "../../events/task.ts";
import { refusal } from "../base/refusal.ts";
import type { Delivery } from "./arms.ts";
import { standingPass } from "./changes.ts";
import type { RunRecord } from "./run-record.ts";
import type { Scope } from "./scope.ts";

export function deliveriesIn(record: RunRecord, scope: Scope, task: PinnedTask): Map<string, Delivery> {
  const pass = standingPass(record, scope, task);
  return (pass && scope.method.projection.arms?.deliveries(pass)) ?? new Map();
}

/** What there is to grade, by task. An output that several arms delivered is there once. */
export function outputsToGrade(record: RunRecord, scope: Scope): Map<PinnedTask, Digest[]> {
  return new Map(
    scope.tasks.map((task) => {
      const outputs = [...deliveriesIn(record, scope, task).values()].flatMap(({ outputs }) => outputs);
      const pass = standingPass(record, scope, task);
      const ahead = (pass && scope.method.projection.arms?.gradedAhead?.(pass)) ?? [];
      return [task, [...new Set([...outputs, ...ahead])].filter((output) => output !== null)];
    }),
  );
}

/** Refuses a run of a method that delivers nothing to grade. */
export function checkGradable({ record, scope }: { record: RunRecord; scope: Scope }): void {
  if (scope.method.projection.arms) return;
  throw refusal(`run "${record.name}"`, `was made by ${scope.pins.method.name}; name a run of "harness2 run"`);
}
