// A learning is many launches, so its latest one does not tell how the whole stands.
import { learnReason, sayOfLearn } from "../../../events/learn/reasons.ts";
import { logFailure } from "../../base/logger.ts";
import { learnLaunchOf, learnPassOf } from "../../projections/learn/record.ts";
import type { RunRecord } from "../../projections/run-record.ts";
import { type LaunchStanding, launchStanding } from "../../projections/summary.ts";
import { isConducted } from "../../store/beacon.ts";
import { readJudgingUnless } from "../../store/journal/judging.ts";
import { type StoredRun, whyAbandoned } from "../../store/journal/stored-run.ts";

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
  return (await isConducted(store, record.name)) ? { ...latest, status: "running" } : loggedStanding(record, latest);
}
