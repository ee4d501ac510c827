import { refusal } from "../base/refusal.ts";
import { testScopeOf } from "../outputs/learn/learning.ts";
import { learnLaunchOf, learnPassOf } from "../projections/learn/record.ts";
import type { StoredRun } from "../store/journal/stored-run.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

/** A run as `judge` and `report` take it. Of a learning that is its test. */
export async function openGraded(session: Session, name?: string): Promise<StoredRun> {
  const run = await openRun(session, name);
  const launch = learnLaunchOf(run.record);
  if (!launch) return run;
  const place = `run "${run.record.name}"`;
  if (!learnPassOf(run.record)?.learned)
    throw refusal(place, 'was made by learn, which has not ended and grades its own steps; see "harness2 status"');
  const scope = await testScopeOf({ ...run, launch });
  if (scope) return { ...run, scope };
  throw refusal(place, 'was made by learn, which had no new harness to test; "harness2 status" says why');
}
