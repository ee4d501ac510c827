import { refusal } from "../base/refusal.ts";
import type { LearnResult } from "../outputs/learn/learn-result.ts";
import { type LearningRun, learningOf } from "../outputs/learn/learning.ts";
import { readGrades } from "../outputs/report/grades.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import type { LaunchStanding } from "../projections/summary.ts";
import type { StoredRun } from "../store/journal/stored-run.ts";
import { learnStanding } from "./learn-standing.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

export async function openLearning(session: Session, name?: string): Promise<StoredRun & LearningRun> {
  const run = await openRun(session, name);
  const launch = learnLaunchOf(run.record);
  if (launch) return { ...run, launch };
  throw refusal(
    `run "${run.record.name}"`,
    `was made by ${run.scope.pins.method.name}; name a run of "harness2 learn"`,
  );
}

/** A learning as it stands. It calls no agent. */
export async function learning(session: Session, name?: string, standing?: LaunchStanding): Promise<LearnResult> {
  const run = await openLearning(session, name);
  const grades = await readGrades(run.store, run.record.name);
  return learningOf(run, grades, standing ?? (await learnStanding(run)));
}
