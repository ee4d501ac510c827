import { LRUCache } from "lru-cache";
import { UserError } from "../base/user-error.ts";
import type { Store } from "../store/connection.ts";
import { listRun, listRuns, type RunListing } from "../store/log.ts";
import { WatchedRun } from "./watched-run.ts";

const MAX_WATCHED_RUNS = 6;

/** Gives undefined until a first run has made the store. */
export type StoreSource = () => Promise<Store | undefined>;

/** The runs of a store. Those looked at last are kept in memory, so that their logs are not read again. */
export class WatchedRuns {
  readonly source: StoreSource;
  readonly #watched = new LRUCache<string, WatchedRun>({ max: MAX_WATCHED_RUNS });

  constructor(store: StoreSource) {
    this.source = store;
  }

  async list(): Promise<RunListing[]> {
    const store = await this.source();
    return store ? listRuns(store) : [];
  }

  async find(name: string): Promise<{ store: Store; listing: RunListing }> {
    const store = await this.source();
    const listing = store && (await listRun(store, name));
    if (!store || !listing) throw new UserError(`There is no run "${name}" in this store.`);
    return { store, listing };
  }

  async open(name: string): Promise<WatchedRun> {
    const { store, listing } = await this.find(name);
    const run = this.#watched.get(name) ?? new WatchedRun(store, name);
    this.#watched.set(name, run);
    return run.catchUp(listing);
  }
}
