// An eval has two logs, so its latest launch does not tell how the whole stands.
import { compareReason, sayOfCompare } from "../../../events/compare/reasons.ts";
import type { CompareRecord, CompareScope } from "../../projections/compare/record.ts";
import { type Grades, NEVER_JUDGED, NOT_JUDGED } from "../../projections/grade/grades.ts";
import { type LaunchStanding, launchStanding, type Summary } from "../../projections/summary.ts";
import { isConducted } from "../../store/beacon.ts";
import type { Store } from "../../store/connection.ts";
import { whyAbandoned } from "../../store/journal/stored-run.ts";
import type { EvalResult } from "./eval-result.ts";
import { evaluationOf } from "./evaluation.ts";

async function beforeJudging({ store, record }: { store: Store; record: CompareRecord }): Promise<LaunchStanding> {
  if (await isConducted(store, record.name)) return { status: "running", reason: null, reasonCode: null };
  const reasonCode = compareReason("unjudged");
  return { status: "paused", reason: sayOfCompare(reasonCode), reasonCode };
}

/** `rollouts` says how its launch stands. An eval that has outputs yet to be judged is not done. */
export async function standingEvaluation(
  run: { store: Store; record: CompareRecord; scope: CompareScope },
  grades: Grades,
  rollouts: Summary,
): Promise<EvalResult> {
  const result = evaluationOf(run, grades, rollouts);
  if (
    rollouts.status !== "done" ||
    !result.tasks.some(({ leftOut }) => leftOut === NOT_JUDGED || leftOut === NEVER_JUDGED)
  )
    return result;
  const judging = launchStanding(grades.record, await whyAbandoned(run.store, grades.record));
  const standing = judging.status === "new" || judging.status === "done" ? await beforeJudging(run) : judging;
  return evaluationOf(run, grades, { ...rollouts, ...standing });
}
