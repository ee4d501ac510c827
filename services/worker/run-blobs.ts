import { LRUCache } from "lru-cache";
import { logOfChannel } from "../../events/logs.ts";
import type { JobBlobs } from "../roles/job.ts";
import { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";

/** Each holds a cache. A launch that was killed never closes its queues, so closing alone would not bound them. */
const CHANNELS_KEPT = 4;

/** A worker's way to the blobs of the runs that it has lately worked for. */
export class RunBlobs {
  readonly #store: Store;
  readonly #kept = new LRUCache<string, JobBlobs>({ max: CHANNELS_KEPT });

  constructor(store: Store) {
    this.#store = store;
  }

  of(channel: string): JobBlobs {
    const blobs = this.#kept.get(channel) ?? this.#open(channel);
    this.#kept.set(channel, blobs);
    return blobs;
  }

  /** A cache also says what is stored already, which is untrue of a run that was deleted and launched again. */
  forget(channel: string): void {
    this.#kept.delete(channel);
  }

  #open(channel: string): JobBlobs {
    const { run, kind } = logOfChannel(channel);
    const main = new BlobStore(this.#store, run);
    const grading = new BlobStore(this.#store, run, { grading: true });
    return { main, grading, own: kind === "grades" ? grading : main };
  }
}
