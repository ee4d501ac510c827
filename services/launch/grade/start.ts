import { randomUUID } from "node:crypto";
import { digestOf } from "../../../events/digest.ts";
import { refusal } from "../../base/refusal.ts";
import { rest } from "../../base/signals.ts";
import { isLit, lightBeacon } from "../../store/beacon.ts";
import type { Store } from "../../store/connection.ts";
import type { GradeJournal } from "../../store/journal/grade-journal.ts";
import { isBeingDriven, type StoredRun } from "../../store/journal/stored-run.ts";
import type { PreparedJudging } from "./prepare.ts";

const RECHECK_MS = 500;

/** Waits for any other judge of the run to end. Undefined if `signal` aborts first. */
export async function startJudging(
  store: Store,
  journal: GradeJournal,
  { agent, prompt, benchmark }: PreparedJudging,
  notice: (line: string) => void,
  signal: AbortSignal,
): Promise<{ judging: number; leave(): void } | undefined> {
  const beacon = randomUUID();
  const leave = await lightBeacon(store, journal.run, beacon);
  for (let told = false; !signal.aborted; told = true) {
    const last = (await journal.read()).record.judging;
    if (!last || !(await isLit(store, journal.run, last.beacon))) {
      const judging = (last?.judging ?? 0) + 1;
      const event = {
        type: "judging.started",
        judging,
        beacon,
        agent,
        prompt,
        ...(benchmark && { benchmark }),
      } as const;
      await journal.append(null, () => (journal.record.judging === last ? [event] : []));
      if (journal.record.judging?.beacon === beacon) return { judging, leave };
    }
    if (!told) notice("Another process is judging this run; waiting for it.");
    await rest(RECHECK_MS, signal);
  }
  leave();
  return undefined;
}

export async function setQuestions(journal: GradeJournal, { examinations }: PreparedJudging): Promise<void> {
  for (const [task, { questions, problem, asked }] of examinations) {
    const judge = asked && !asked.isCheck ? (asked.agent.model ?? asked.agent.command?.join(" ")) : undefined;
    const event = { type: "questions.set", questions, problem, judge, rubric: asked?.rubric } as const;
    await journal.append(task, () =>
      digestOf(journal.record.questions.get(task) ?? null) === digestOf(event) ? [] : [event],
    );
  }
}

/** What is left for judging of the run's one budget. Ask once the judging has started: from then on no launch can. */
export async function capFor({ store, journal, record }: StoredRun, budgetUsd: number | null): Promise<number> {
  if (budgetUsd === null) return Number.POSITIVE_INFINITY;
  await journal.read();
  if (await isBeingDriven(store, record)) {
    throw refusal(`run "${record.name}"`, "is running, and would share its budget with the judge; wait, or pause it");
  }
  return budgetUsd - record.ledger.total.usd + (record.ledger.byRole.get("judge")?.usd ?? 0);
}
