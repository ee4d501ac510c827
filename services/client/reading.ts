import type { PinnedTask } from "../../events/task.ts";
import { UserError } from "../base/user-error.ts";
import { learnStanding } from "../outputs/learn/standing.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { asRunSummary, type RunSummary } from "../projections/refine/summary.ts";
import { summarizeRun } from "../projections/summary.ts";
import type { Store } from "../store/connection.ts";
import { loadRun, noSuchRun, type StoredRun, whyAbandoned } from "../store/journal/stored-run.ts";
import { Log, listRuns, type RunListing } from "../store/log.ts";
import type { Session } from "./session.ts";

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

/** A learning lists no tasks here, since each of its steps has others. */
export async function summaryOf(run: StoredRun): Promise<RunSummary> {
  const { store, record, scope } = run;
  const summary = asRunSummary(summarizeRun(record, scope, await whyAbandoned(store, record)));
  return learnLaunchOf(record) ? { ...summary, ...(await learnStanding(run)), tasks: [] } : summary;
}

async function figuresOf(run: StoredRun): Promise<Omit<RunOverview, keyof RunListing>> {
  const { status, spend } = await summaryOf(run);
  return { status, tasks: (await tasksOfRun(run)).length, usd: spend.usd };
}

/** A learning's are those of both sides of its split. */
export async function tasksOfRun({ record, blobs, scope }: StoredRun): Promise<PinnedTask[]> {
  const launch = learnLaunchOf(record);
  if (!launch) return scope.tasks;
  const { splitOf } = await import("../outputs/learn/learning.ts");
  return Object.values(await splitOf(blobs, launch.pins)).flat();
}

export async function runs(session: Session): Promise<RunOverview[]> {
  const store = await session.existingStore();
  const overviews: RunOverview[] = [];
  for (const listing of store ? await listRuns(store) : []) {
    const figures = await openRun(session, listing.run)
      .then(figuresOf)
      .catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
      });
    overviews.push({ ...listing, ...(figures ?? { status: "unreadable", tasks: 0, usd: 0 }) });
  }
  return overviews;
}
