// What lies between a run's two logs: they share one budget, and one ledger.

import { because } from "../../../events/reasons.ts";
import { isEngineRunEvent, type RunEvent, StopKind } from "../../../events/run-events.ts";
import { refusal } from "../../base/refusal.ts";
import { spentAtMost } from "../../projections/ledger.ts";
import { chainHead, launchNumber, type RunRecord } from "../../projections/run-record.ts";
import type { Store } from "../connection.ts";
import { deleteGrades, Log } from "../log.ts";
import type { Journal } from "./journal.ts";
import { isBeingDriven, readJournal } from "./stored-run.ts";

/** The grade log may be long, so it is not read if its last message ends a judging with one of `endings`. */
export async function readJudgingUnless(store: Store, run: string, endings: string[]): Promise<Journal | undefined> {
  const last = await new Log(store, run, "grades").last();
  // Format 1 did not log how a judging ended.
  if (!last || last.version === 1) return undefined;
  const event = last.events.at(-1) as RunEvent;
  const isOver = isEngineRunEvent(event) && event.type === "launch.ended" && endings.includes(event.status);
  return isOver ? undefined : readJournal(store, run, "grades");
}

/** The grade log, if a judging may be live. */
export function readOpenJudging(store: Store, run: string): Promise<Journal | undefined> {
  return readJudgingUnless(store, run, ["done", ...StopKind.options]);
}

/** Carries what judging has cost, and nothing else of it, into the main log's ledger. */
export async function chargeJudging(main: Journal, grades: RunRecord): Promise<void> {
  const { sealed } = main.state.record;

  const head = chainHead(grades, null);
  if (!head) return;
  // A later charge replaces this one, so what is assumed here is corrected then.
  const total = spentAtMost(grades.ledger);
  await main.appendToRun(() =>
    sealed.grades === head.hash ? [] : [{ type: "judging.charged", total, head: head.hash }],
  );
}

/**
 * Two launches under one budget could spend the same dollars. Resolves to false if the other log's is being driven.
 * One that was abandoned is stopped, since a coordinator that came back would take it up.
 */
export async function makeWayForBudget(store: Store, other: Journal): Promise<boolean> {
  const { record } = other.state;
  if (await isBeingDriven(store, record)) return false;
  await other.stopLaunch(launchNumber(record), "interrupted", because("process-gone"));
  return true;
}

/** Before a launch in the main log. A judge that was killed left its spend uncharged. */
export async function settleJudging(store: Store, main: Journal, budgetUsd: number | null): Promise<void> {
  const { name } = main.state.record;
  // A delete or an import that was cut short may have left grades under this name.
  if (launchNumber(main.state.record) === 0) return deleteGrades(store, name);
  const grades = await readJournal(store, name, "grades");
  if (budgetUsd !== null && !(await makeWayForBudget(store, grades))) {
    throw refusal(
      `run "${name}"`,
      "is being judged, and would share its budget with the judge; wait for it, or pause it",
    );
  }
  await chargeJudging(main, grades.state.record);
}
