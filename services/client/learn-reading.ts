import { refusal } from "../base/refusal.ts";
import type { LearnResult } from "../outputs/learn/learn-result.ts";
import { learningOf } from "../outputs/learn/learning.ts";
import { learnStanding } from "../outputs/learn/standing.ts";
import { readGrades } from "../outputs/report/grades.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import type { LaunchStanding } from "../projections/summary.ts";
import type { StoredRun } from "../store/journal/stored-run.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

/** A learning as it stands. It calls no agent. */
export async function learningIn(run: StoredRun, standing?: LaunchStanding): Promise<LearnResult> {
  const { store, record, scope } = run;
  const launch = learnLaunchOf(record);
  if (!launch)
    throw refusal(`run "${record.name}"`, `was made by ${scope.pins.method.name}; name a run of "harness2 learn"`);
  return learningOf({ ...run, launch }, await readGrades(store, record.name), standing ?? (await learnStanding(run)));
}

export async function learning(session: Session, name?: string, standing?: LaunchStanding): Promise<LearnResult> {
  return learningIn(await openRun(session, name), standing);
}
