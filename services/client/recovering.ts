import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { LogKind } from "../../events/logs.ts";
import { dollarAmount } from "../base/parsing/fields.ts";
import { refusal } from "../base/refusal.ts";
import { parseFlags } from "../launch/settings/run-options.ts";
import { type Material, materialInStore } from "../outputs/audit/material.ts";
import { withArchive } from "../outputs/audit/read-archive.ts";
import { restore } from "../outputs/audit/restore.ts";
import { type Salvage, salvage, withLossAccepted } from "../outputs/audit/salvage.ts";
import { writeArchive } from "../outputs/audit/write-archive.ts";
import { costInResults } from "../outputs/results/own-results.ts";
import { spentAtMost } from "../projections/ledger.ts";
import { latestLaunch } from "../projections/run-record.ts";
import { roundUsd } from "../projections/spend.ts";
import type { Store } from "../store/connection.ts";
import { headNotesOf, noteHead, type RunPlace } from "../store/journal/head-notes.ts";
import { lossOf, lossSeenBy } from "../store/journal/losses.ts";
import { isBeingDriven, noSuchRun, readJournal, scopeOf } from "../store/journal/stored-run.ts";
import { token } from "../store/names.ts";
import { removeFromStore } from "./deleting.ts";
import type { Session } from "./session.ts";

const RecoverFlags = z.object({ lostUsd: dollarAmount }).partial();

export interface Recovery {
  run: string;
  /** `removed` is a run of which no launch was left. `declined` changed nothing. */
  status: "whole" | "recovered" | "removed" | "declined";
  /** The first sign of the loss. */
  loss: string | null;
  /** What the lost calls are known to have cost. It counts against the run's budget. */
  lostUsd: number;
}

/** `lostUsd` is for one who knows better what the lost calls cost. */
export interface RecoverOptions extends z.input<typeof RecoverFlags> {
  /** Is shown what would be done. Without it, that is done. */
  confirm?(recovery: Recovery): boolean | Promise<boolean>;
}

type Salvages = Record<LogKind, Salvage>;

async function signOfLoss(place: RunPlace, { main, grades }: Salvages): Promise<string | undefined> {
  const loss = await lossOf(place);
  if (loss) return loss;
  if (main.dropped + grades.dropped > 0) return `a hash chain of the ${main.dropped > 0 ? "log" : "grades"} is broken`;
  return lossSeenBy(place, await readJournal(place.store, place.run));
}

/** The most that any witness says was spent, less what the kept messages account for. */
async function knownLostUsd(session: Session, place: RunPlace, material: Material, { main, grades }: Salvages) {
  const { ledger } = main.record;
  const charged = ledger.byRole.get("judge")?.usd ?? 0;
  const judging = Math.max(charged, grades.record.ledger.total.usd + grades.droppedUsd);
  const launch = latestLaunch(main.record);
  const tasks = launch ? (await scopeOf(material.blobs, launch)).tasks : [];
  const known = Math.max(
    ...(await headNotesOf(place)).map(({ usd }) => usd),
    ledger.total.usd - charged + main.droppedUsd + judging,
    (await costInResults(session.resultsOf(place.run), tasks)) + judging,
  );
  const accounted = spentAtMost(ledger).usd - charged + spentAtMost(grades.record.ledger).usd;
  return roundUsd(Math.max(known - accounted, 0));
}

/** A stream cannot have its gaps closed, so it is made anew. The archive holds the run meanwhile. */
async function replaceThrough(file: string, store: Store, material: Material): Promise<void> {
  await mkdir(store.home, { recursive: true, mode: 0o700 });
  await writeArchive(material, file);
  await withArchive(file, undefined, (archive) => restore(store, material.run, archive, { replaces: true }));
  await rm(file);
}

export async function recover(session: Session, { confirm, ...flags }: RecoverOptions): Promise<Recovery> {
  const given = parseFlags(RecoverFlags, flags);
  const { store, run } = await session.findRun();
  const place = session.placeOf(store, run);
  const file = join(store.home, `recovering-${token(run)}.tar`);
  if (existsSync(file))
    throw refusal(file, `is left from a recovery that was cut short; "harness2 import" it, and then remove it`);
  const material = await materialInStore(store, run);
  if (!material.grading) throw refusal("--credentials", "these may not rewrite a run; pass the coordinator's");
  const salvages = { main: await salvage(material, "main"), grades: await salvage(material, "grades") };
  const launch = latestLaunch(salvages.main.record);
  const loss = await signOfLoss(place, salvages);
  if (!loss && !launch) throw noSuchRun(run);
  if (!loss) return { run, status: "whole", loss: null, lostUsd: 0 };
  for (const { record } of Object.values(salvages)) {
    if (await isBeingDriven(store, record)) throw refusal(`run "${run}"`, "is live in another process; end that first");
  }
  const lostUsd = given.lostUsd ?? (await knownLostUsd(session, place, material, salvages));
  const recovery: Recovery = { run, status: launch ? "recovered" : "removed", loss, lostUsd };
  if (confirm && !(await confirm(recovery))) return { ...recovery, status: "declined" };
  if (!launch) return removeFromStore(place).then(() => recovery);
  await replaceThrough(file, store, withLossAccepted(material, salvages, launch, lostUsd));
  await noteHead(place, (await readJournal(store, run)).state.record);
  return recovery;
}
