import { refusal } from "../../base/refusal.ts";
import type { GradeRecord } from "../../projections/grade/record.ts";
import { leasesIn } from "../../projections/ledger.ts";
import { launchNumber } from "../../projections/run-record.ts";
import { chargeForLost, sumOf } from "../../projections/spend.ts";
import { isLit } from "../../store/beacon.ts";
import type { Store } from "../../store/connection.ts";
import { GradeLog } from "../../store/grade-log.ts";
import { GradeJournal } from "../../store/journal/grade-journal.ts";
import type { Journal } from "../../store/journal/journal.ts";

/** Carries what judging has cost, and nothing else of it, into the run's one ledger. */
export async function chargeJudging(journal: Journal, { ledger, head }: GradeRecord): Promise<void> {
  const { sealed } = journal.state.record;
  if (!head) return;
  // An attempt that has not reported counts at its maximum, until a later charge replaces this one.
  const total = sumOf([ledger.total, ...leasesIn(ledger).map(({ limits }) => chargeForLost(limits.maxUsd))]);
  await journal.appendToRun(() =>
    sealed.grades === head.hash ? [] : [{ type: "judging.charged", total, head: head.hash }],
  );
}

/** A judge that was killed left its spend uncharged, and one that is live could spend the same dollars as a launch. */
export async function settleJudging(store: Store, journal: Journal, budgetUsd: number | null): Promise<void> {
  const { name } = journal.state.record;
  const log = new GradeLog(store, name);
  // A delete or an import that was cut short may have left grades under this name.
  if (launchNumber(journal.state.record) === 0) return log.clear();
  const { record } = await new GradeJournal(log).read();
  if (!record.judging) return;
  if (budgetUsd !== null && (await isLit(store, name, record.judging.beacon))) {
    throw refusal(`run "${name}"`, "is being judged, and would share its budget with the judge; wait for it");
  }
  await chargeJudging(journal, record);
}

export async function isBeingJudged(store: Store, run: string): Promise<boolean> {
  const read = await new GradeJournal(new GradeLog(store, run)).read().catch(() => undefined);
  return read?.record.judging !== undefined && isLit(store, run, read.record.judging.beacon);
}
