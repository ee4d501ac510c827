import { LRUCache } from "lru-cache";
import { UserError } from "../base/user-error.ts";
import type { RunListing } from "../store/log.ts";
import { pageOf } from "./paging.ts";
import { isUnderWay, overview } from "./run-views.ts";
import { versionOf } from "./watched-run.ts";
import type { WatchedRuns } from "./watched-runs.ts";

const RUNS_PER_PAGE = 20;
const MAX_KEPT_OVERVIEWS = 1_000;

type Overview = Awaited<ReturnType<typeof overview>>;
type RunRow = RunListing & { overview?: Overview; problem?: string };

/** Lists runs, and reads a finished one only once. */
export function runLister(runs: WatchedRuns) {
  const finished = new LRUCache<string, Overview>({ max: MAX_KEPT_OVERVIEWS });

  async function rowOf(listing: RunListing): Promise<RunRow> {
    const key = `${versionOf(listing)} ${listing.run}`;
    if (finished.has(key)) return { ...listing, overview: finished.get(key) };
    try {
      const run = await runs.open(listing.run);
      const present = await overview(run, run.seqAt());
      // An eval or a learning that waits for its grades goes on with no word in this log.
      const waits = present.status !== "done" && run.timeline.run.at(-1)?.status === "done";
      if (!isUnderWay(present.status) && !waits) finished.set(key, present);
      return { ...listing, overview: present };
    } catch (error) {
      if (error instanceof UserError) return { ...listing, problem: error.message };
      throw error;
    }
  }

  return async (page: number) => {
    const { items: listings, ...place } = pageOf(await runs.list(), page, RUNS_PER_PAGE);
    const items: RunRow[] = [];
    for (const listing of listings) items.push(await rowOf(listing));
    return { ...place, items };
  };
}
