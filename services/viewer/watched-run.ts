import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { FormatError, type LoggedMessage } from "../../events/message.ts";
import { IllegalEventError } from "../../machines/instance.ts";
import { UserError } from "../base/user-error.ts";
import { methodOf } from "../decisions/methods.ts";
import { cutAt, messageOfEvent } from "../projections/events.ts";
import type { Scope } from "../projections/scope.ts";
import { applyToTimeline, markAt, newTimeline, type Timeline } from "../projections/timeline.ts";
import { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";
import { scopeOf } from "../store/journal/stored-run.ts";
import { Log, type RunListing } from "../store/log.ts";
import { WatchedGrades } from "./watched-grades.ts";

const MAX_KEPT_TASKS = 16;
const MAX_KEPT_SCOPES = 4;

/** Changes whenever a run is written to. */
export function versionOf({ updated, bytes }: RunListing): string {
  return `${updated} ${bytes}`;
}

/** A run's timeline, kept in step with its log by reading only what is new. */
export class WatchedRun {
  readonly store: Store;
  readonly log: Log;
  readonly blobs: BlobStore;
  readonly grades: WatchedGrades;
  timeline: Timeline;
  #last: LoggedMessage | undefined;
  #version = "";
  readonly #inTurn = pLimit(1);
  readonly #scopes = new LRUCache<string, Scope>({ max: MAX_KEPT_SCOPES });
  readonly #subjects = new LRUCache<string, LoggedMessage[]>({ max: MAX_KEPT_TASKS });

  constructor(store: Store, name: string) {
    this.store = store;
    this.log = new Log(store, name);
    this.blobs = new BlobStore(store, name);
    this.grades = new WatchedGrades(this.log);
    this.timeline = newTimeline(name);
  }

  catchUp(listing: RunListing): Promise<this> {
    return this.#inTurn(async () => {
      if (this.#version === versionOf(listing)) return this;
      try {
        if (!(await this.#readOn())) await this.#restart().#readOn();
      } catch (error) {
        if (!(error instanceof FormatError || error instanceof IllegalEventError)) throw error;
        this.#restart();
        throw new UserError(`Cannot read the log of run "${listing.run}": ${error.message}; see "harness2 verify"`);
      }
      this.#version = versionOf(listing);
      return this;
    });
  }

  /** The last event that is no later than `at`, which may be any number. */
  seqAt(at = Number.POSITIVE_INFINITY): number {
    const { seqs } = this.timeline;
    return Math.max(Math.min(at, seqs.at(-1) ?? 0), seqs[0] ?? 0);
  }

  /** Of the launch that was the latest at the event. In a run that has parts, it may be a part. */
  async scopeAt(at: number): Promise<Scope> {
    const launch = markAt(this.timeline.run, at)?.launch;
    if (!launch) throw new UserError(`Run "${this.log.run}" was never launched.`);
    const key = JSON.stringify([launch.launch, launch.beacon]);
    const scope = this.#scopes.get(key) ?? (await scopeOf(this.blobs, launch));
    this.#scopes.set(key, scope);
    return scope;
  }

  /** One task's messages as far as the event `at`. Only its own subject is read. */
  async messagesOf(task: string, at: number): Promise<LoggedMessage[]> {
    const messages = [...(this.#subjects.get(task) ?? [])];
    const known = messages.at(-1)?.seq ?? 0;
    if (known < (this.timeline.record.heads.get(task)?.seq ?? 0)) {
      for await (const message of this.log.read({ task, from: known + 1 })) messages.push(message);
      this.#subjects.set(task, messages);
    }
    return messages.filter(({ seq }) => seq <= messageOfEvent(at)).map((message) => cutAt(message, at));
  }

  /** False if the log is no longer the one that was read: the run was deleted, and another has its name. */
  async #readOn(): Promise<boolean> {
    let expected = this.#last?.hash;
    for await (const message of this.log.read({ from: this.#last?.seq })) {
      if (expected && expected !== message.hash) return false;
      expected = undefined;
      applyToTimeline(this.timeline, message, methodOf(message.method));
      this.#last = message;
    }
    return expected === undefined;
  }

  #restart(): this {
    this.timeline = newTimeline(this.log.run);
    this.#last = undefined;
    this.#subjects.clear();
    return this;
  }
}
