import { GradeJournal } from "../coordinator/grade-journal.ts";
import type { Journal } from "../coordinator/journal.ts";
import type { GradeRecord } from "../projections/grade-record.ts";
import { refusal } from "../settings/refusal.ts";
import { isLit } from "../store/beacon.ts";
import type { Store } from "../store/connection.ts";
import { GradeLog } from "../store/grade-log.ts";

/** Carries what judging has cost, and nothing else of it, into the run's one ledger. */
export async function chargeJudging(journal: Journal, { ledger, head }: GradeRecord): Promise<void> {
  const { sealed } = journal.state.record;
  if (!head) return;
  await journal.appendToRun(() =>
    sealed.grades === head.hash ? [] : [{ type: "judging.charged", total: { ...ledger.total }, head: head.hash }],
  );
}

/** A judge that was killed left its spend uncharged, and one that is live could spend the same dollars as a launch. */
export async function settleJudging(store: Store, journal: Journal, budgetUsd: number | null): Promise<void> {
  const { name } = journal.state.record;
  const { record } = await new GradeJournal(new GradeLog(store, name)).read();
  if (!record.judging) return;
  if (budgetUsd !== null && (await isLit(store, record.judging.beacon))) {
    throw refusal(`run "${name}"`, "is being judged, and would share its budget with the judge; wait for it");
  }
  await chargeJudging(journal, record);
}
