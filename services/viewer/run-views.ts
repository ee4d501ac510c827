// What the pages about a whole run show. All but a past report comes from the timeline, with no replay.

import { because, sayOfEngine } from "../../events/reasons.ts";
import type { RunStatus } from "../../machines/run.ts";
import { grouped } from "../base/lists.ts";
import { oneLine } from "../base/wording.ts";
import { reportBody } from "../outputs/report/page.ts";
import { buildReport } from "../outputs/report/report.ts";
import { messageOfEvent } from "../projections/events.ts";
import { gradebookFrom } from "../projections/grade/gradebook.ts";
import { refined } from "../projections/refine/record.ts";
import { chainHead, isLive } from "../projections/run-record.ts";
import { emptyTally } from "../projections/spend.ts";
import { markAt } from "../projections/timeline.ts";
import { isBeingDriven, loadPast } from "../store/journal/stored-run.ts";
import { liveWorkers } from "../store/workforce.ts";
import { adviceAt } from "./advice-views.ts";
import { launchShown, methodAt } from "./launch-views.ts";
import { pageOf } from "./paging.ts";
import { standingAfterLaunch } from "./standings.ts";
import { boardAt, type Standing, type TaskRow } from "./task-board.ts";
import type { WatchedRun } from "./watched-run.ts";

const TASKS_PER_PAGE = 50;
const MAX_PHASE_CHARS = 600;

export const isUnderWay = (status: RunStatus) => ["running", "pausing", "cancelling"].includes(status);

export async function statusAt(run: WatchedRun, at: number) {
  const { store, log, timeline } = run;
  const { status = "new", stop } = markAt(timeline.run, at) ?? {};
  const reason = stop ? sayOfEngine(stop.reason) : null;
  if (status === "done") return standingAfterLaunch(run, at);
  const seemsLive = at === timeline.seqs.at(-1) && isLive(timeline.record);
  const abandoned = seemsLive && !(await isBeingDriven(store, timeline.record));
  // The launch may have ended in the ordinary way while its beacon was being asked.
  const ended = abandoned && (await log.lastSeq()) !== messageOfEvent(at);
  return abandoned && !ended
    ? { status: "interrupted" as const, reason: sayOfEngine(because("process-gone")) }
    : { status, reason };
}

export async function overview(run: WatchedRun, at: number) {
  const { scope, until } = await launchShown(run, at);
  const { budgetUsd } = (await run.scopeAt(at)).pins;
  const standing = await statusAt(run, at);
  const counts = { ...boardAt(run, scope, until).counts };
  return {
    run: run.log.run,
    ...standing,
    ...(await adviceAt(run, at, standing.status, counts.failed)),
    launch: scope.launch,
    ...methodAt(run, at),
    counts,
    spend: { ...(markAt(run.timeline.spend, at) ?? emptyTally()), budgetUsd },
  };
}

/** Heartbeats are not logged, so the past shows only the workers that held a call. */
async function workersOf(run: WatchedRun, rows: TaskRow[], at: number) {
  // A killed worker's claims stay in the log, and its last heartbeat lingers.
  if (!isUnderWay((await statusAt(run, at)).status)) return [];
  const beats = at === run.seqAt() ? await liveWorkers(run.store) : [];
  const serving = beats.filter(({ serves }) => serves.some((post) => post.run === run.log.run));
  const calls = new Map(serving.map(({ worker }) => [worker, 0]));
  for (const worker of rows.flatMap(({ workers }) => workers)) calls.set(worker, (calls.get(worker) ?? 0) + 1);
  return [...calls].map(([worker, calls]) => ({ worker, calls })).sort((a, b) => a.worker.localeCompare(b.worker));
}

export async function tasks(
  run: WatchedRun,
  at: number,
  wanted: { page: number; find?: string; only?: Standing; launch?: number },
) {
  const { scope, until } = await launchShown(run, at, wanted.launch);
  const { rows, counts, domainCounts, busy } = boardAt(run, scope, until);
  const find = (wanted.find ?? "").trim().normalize().toLowerCase();
  const { say } = scope.method.vocabulary;
  const matches = (text: string) => text.normalize().toLowerCase().includes(find);
  const causeFound = ({ errors }: TaskRow) => (find ? errors.map(say).find(matches) : undefined);
  const found =
    !find && !wanted.only
      ? rows
      : rows.filter((row) => row.standing === (wanted.only ?? row.standing) && (matches(row.id) || causeFound(row)));
  const shown = (row: TaskRow) => {
    const { errors, stale, phase, ...rest } = row;
    return {
      ...rest,
      phase: oneLine(causeFound(row) ?? phase, MAX_PHASE_CHARS),
      problems: errors.length,
      stale: stale.map(say),
    };
  };
  const { items, ...place } = pageOf(found, wanted.page, TASKS_PER_PAGE);
  const groups = grouped(items, ({ domain }) => domain).map(([domain, members]) => ({
    domain,
    counts: { ...(domainCounts.get(domain) ?? counts) },
    rows: members.map(shown),
  }));
  return { ...place, launch: scope.launch, groups, workers: await workersOf(run, [...busy], at) };
}

/** Outputs and spend are those at the event. Grades have a log of their own, so they are always the present ones. */
export async function report(run: WatchedRun, at: number) {
  const { store, log, timeline } = run;
  const grades = await run.grades.now();
  if (!chainHead(grades.record, null)) return { markup: null };
  const past = at < run.seqAt() ? refined(await loadPast(store, log.run, at)) : undefined;
  const gradebook = gradebookFrom(past?.record ?? timeline.record, await run.scopeAt(at), grades);
  if (past) gradebook.judge = past.record.ledger.byRole.get("judge") ?? emptyTally();
  return { markup: reportBody(buildReport([gradebook])) };
}
