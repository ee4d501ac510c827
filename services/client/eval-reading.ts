import { leadingMethod } from "../../events/launch.ts";
import { refusal } from "../base/refusal.ts";
import type { EvalResult } from "../outputs/eval/eval-result.ts";
import { standingEvaluation } from "../outputs/eval/standing.ts";
import { readGrades } from "../outputs/report/grades.ts";
import { type CompareRecord, type CompareScope, isCompared } from "../projections/compare/record.ts";
import { summarizeRun } from "../projections/summary.ts";
import { type StoredRun, whyAbandoned } from "../store/journal/stored-run.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

export async function openEval(session: Session, name?: string) {
  const run = await openRun(session, name);
  const { pins } = run.scope;
  if (isCompared(run) && !pins.partOf)
    return run as Omit<StoredRun, "record" | "scope"> & { record: CompareRecord; scope: CompareScope };
  throw refusal(`run "${run.record.name}"`, `was made by ${leadingMethod(pins).name}; name a run of "harness2 eval"`);
}

/** An eval as it stands. It calls no agent. One that has outputs yet to be judged is not done. */
export async function evaluation(session: Session, name?: string): Promise<EvalResult> {
  const run = await openEval(session, name);
  const { store, record, scope } = run;
  const grades = await readGrades(store, record.name);
  const rollouts = summarizeRun(record, scope, await whyAbandoned(store, record));
  return standingEvaluation(run, grades, rollouts);
}
