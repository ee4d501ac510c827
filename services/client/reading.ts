import { logFailure } from "../base/logger.ts";
import { UserError } from "../base/user-error.ts";
import { asRunSummary, type RunSummary } from "../projections/refine/summary.ts";
import { type LaunchStanding, launchStanding, summarizeRun } from "../projections/summary.ts";
import type { Store } from "../store/connection.ts";
import { readJudgingUnless } from "../store/journal/judging.ts";
import { loadRun, noSuchRun, type StoredRun, whyAbandoned } from "../store/journal/stored-run.ts";
import { Log, listRuns, type RunListing } from "../store/log.ts";
import type { Session } from "./session.ts";
import { type Staffing, staffingOf } from "./staffing.ts";

export interface RunOverview extends RunListing {
  status: RunSummary["status"] | "unreadable";
  tasks: number;
  usd: number;
}

/** For commands that read the log itself, which need not be whole. */
export async function openLog(session: Session): Promise<{ store: Store; log: Log }> {
  const { store, run } = await session.findRun();
  const log = new Log(store, run);
  if (!(await log.lastSeq())) throw noSuchRun(run);
  return { store, log };
}

export async function openRun(session: Session, name?: string): Promise<StoredRun> {
  const { store, run } = await session.findRun(name);
  return loadRun(store, run);
}

async function summaryOf({ store, record, scope }: StoredRun): Promise<RunSummary> {
  return asRunSummary(summarizeRun(record, scope, await whyAbandoned(store, record)));
}

/** How a judging that is not done stands. Damaged grades must not break `status`: `verify` and `report` tell of them. */
async function judgingOf({
  store,
  record: { name },
}: StoredRun): Promise<{ judging?: LaunchStanding; unserved: string[] }> {
  const grades = await readJudgingUnless(store, name, ["done"]).catch(
    logFailure("warn", "the grades cannot be read", { run: name }),
  );
  if (!grades) return { unserved: [] };
  const { record } = grades.state;
  const judging = launchStanding(record, await whyAbandoned(store, record));
  if (judging.status === "done") return { unserved: [] };
  const { unserved = [] } = judging.status === "running" ? await staffingOf(store, grades.state) : {};
  return { judging, unserved };
}

export async function status(session: Session): Promise<RunSummary & Staffing> {
  const run = await openRun(session);
  const [summary, { workers, unserved }, { judging, unserved: ofJudging }] = await Promise.all([
    summaryOf(run),
    staffingOf(run.store, run.journal.state),
    judgingOf(run),
  ]);
  const waiting = [...(summary.status === "running" ? unserved : []), ...ofJudging];
  return { ...summary, ...(judging && { judging }), workers, unserved: waiting };
}

export async function runs(session: Session): Promise<RunOverview[]> {
  const store = await session.existingStore();
  const overviews: RunOverview[] = [];
  for (const listing of store ? await listRuns(store) : []) {
    const summary = await openRun(session, listing.run)
      .then(summaryOf)
      .catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
      });
    const { tasks = [], spend } = summary ?? {};
    overviews.push({ ...listing, status: summary?.status ?? "unreadable", tasks: tasks.length, usd: spend?.usd ?? 0 });
  }
  return overviews;
}
