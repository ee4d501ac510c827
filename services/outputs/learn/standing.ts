// A learning is many launches, so its latest one does not tell how the whole stands.
import { learnReason, sayOfLearn } from "../../../events/learn/reasons.ts";
import { LEARNING } from "../../../events/learn/terms.ts";
import { logFailure } from "../../base/logger.ts";
import { learnLaunchOf, learnPassOf } from "../../projections/learn/record.ts";
import type { RunRecord } from "../../projections/run-record.ts";
import { type LaunchStanding, launchStanding } from "../../projections/summary.ts";
import { isLit, lightBeacon } from "../../store/beacon.ts";
import type { Store } from "../../store/connection.ts";
import { readJudgingUnless } from "../../store/journal/judging.ts";
import { type StoredRun, whyAbandoned } from "../../store/journal/stored-run.ts";

/** Answers for the whole learning, also between two launches, until the returned function is called. */
export function lightLearning(store: Store, run: string): Promise<() => void> {
  return lightBeacon(store, run, LEARNING);
}

/** Whether a process is launching this run's steps. */
export async function isConducted(store: Store, record: RunRecord): Promise<boolean> {
  return learnLaunchOf(record) !== undefined && isLit(store, record.name, LEARNING);
}

/** From the main log alone. A learning is done only when its chart has ended. */
export function loggedStanding(record: RunRecord, latest: LaunchStanding = launchStanding(record)): LaunchStanding {
  const pass = learnPassOf(record);
  if (!learnLaunchOf(record) || pass?.learned || latest.status !== "done") return latest;
  const reasonCode = pass?.errors[0] ?? learnReason("between-steps");
  return { status: "paused", reason: sayOfLearn(reasonCode), reasonCode };
}

export async function learnStanding({ store, record }: Pick<StoredRun, "store" | "record">): Promise<LaunchStanding> {
  const latest = launchStanding(record, await whyAbandoned(store, record));
  if (latest.status !== "done" || learnPassOf(record)?.learned) return latest;
  const grades = await readJudgingUnless(store, record.name, ["done"]).catch(
    logFailure("warn", "the grades cannot be read", { run: record.name }),
  );
  const judging = grades && launchStanding(grades.state.record, await whyAbandoned(store, grades.state.record));
  if (judging && judging.status !== "done") return judging;
  return (await isConducted(store, record)) ? { ...latest, status: "running" } : loggedStanding(record, latest);
}
