// Tells an open page when anything that it shows may have changed. All of it ends when the page closes.

import { LRUCache } from "lru-cache";
import { LOG_KINDS } from "../../events/logs.ts";
import { logFailure } from "../base/logger.ts";
import { following, rest } from "../base/signals.ts";
import { CONDUCTOR } from "../store/beacon.ts";
import type { Store } from "../store/connection.ts";
import { Log, listRuns } from "../store/log.ts";
import { connectionMark, hearOfRuns } from "../store/run-notices.ts";
import { liveWorkers } from "../store/workforce.ts";
import { beaconsOf, litOf } from "./beacons.ts";
import type { StoreSource } from "./watched-runs.ts";

/** A killed process says nothing, so the server and a live launch are pinged this often. */
const PING_MS = 2_000;
const STORE_SILENCE_MS = 2_000;
/** Where the server's permissions allow no notices, new runs are looked for this often. */
const UNHEARD_MS = 10_000;
/** How many runs the page that lists them follows at once. Those written to or launched last are kept. */
const MAX_FOLLOWED_RUNS = 100;

export interface Listener {
  changed(): void;
  storeAnswers(answers: boolean): void;
}

/** Where the logs end now, so that a message that comes while the beacons are read is not missed. */
async function endsOf(store: Store, run: string) {
  const logs = LOG_KINDS.map((kind) => new Log(store, run, kind));
  return Promise.all(logs.map(async (log) => ({ log, last: await log.lastSeq() })));
}

/** A list follows only the runs that someone may write to. Any other is announced before it changes. */
async function followRun(store: Store, run: string, isListed: boolean, changed: () => void, signal: AbortSignal) {
  const ends = await endsOf(store, run);
  const exists = ends.some(({ log, last }) => log.kind === "main" && last);
  const read = exists ? await beaconsOf(store, run).catch(logFailure("debug", "a log is unreadable", { run })) : [];
  const beacons = read ?? [];
  let wasWritten = false;

  /** A launch that is gone is pinged again only when its log has grown. */
  async function signsOfLife(): Promise<string> {
    const lit = await litOf(store, run, beacons);
    const workers = lit.length === 0 || isListed ? [] : await liveWorkers(store);
    return [...lit, ...workers.map(({ worker }) => worker)].join(" ");
  }

  async function ping(last: string): Promise<void> {
    while (await rest(PING_MS, signal)) {
      if (!last && !wasWritten) continue;
      wasWritten = false;
      const signs = await signsOfLife();
      if (signs !== last) changed();
      last = signs;
    }
  }

  async function follow({ log, last }: (typeof ends)[number]): Promise<void> {
    if (last === undefined) return;
    for await (const _ of log.stored({ from: last + 1, follow: signal })) {
      wasWritten = true;
      changed();
    }
  }

  const signs = await signsOfLife();
  changed();
  if (isListed && !signs && beacons.every((beacon) => beacon === CONDUCTOR)) return;
  await Promise.all([...ends.map(follow), beacons.length > 0 && ping(signs)]);
}

/** Follows one run, or with none the list, for as long as one connection lasts. Resolves once nothing can be missed. */
async function followStore(store: Store, only: string | undefined, changed: () => void, whole: AbortController) {
  const { signal } = whole;
  const followed = new LRUCache<string, AbortController>({ max: MAX_FOLLOWED_RUNS, dispose: (one) => one.abort() });
  function follow(run: string): void {
    const one = following(signal);
    followed.set(run, one);
    followRun(store, run, only === undefined, changed, one.signal)
      .catch((error: unknown) => {
        logFailure("debug", "a run is followed no longer", { run })(error);
        // All is followed anew at the next ping.
        if (!one.signal.aborted) whole.abort();
      })
      .finally(() => {
        one.abort();
        if (followed.peek(run) === one) followed.delete(run);
      });
  }
  function hear(run: string): void {
    if (run === (only ?? run)) follow(run);
    // Another run may have retired a lesson that this one shows.
    changed();
  }
  hearOfRuns(store, signal, hear, (error) => {
    logFailure("debug", "the server permits no notices of runs")(error);
    void rest(UNHEARD_MS, signal).then(() => whole.abort());
  });
  const names = only === undefined ? (await listRuns(store)).map(({ run }) => run) : [only];
  for (const run of names.slice(0, MAX_FOLLOWED_RUNS).reverse()) follow(run);
}

/** Resolves when `closed` aborts. */
export async function followForPage(
  source: StoreSource,
  run: string | undefined,
  { changed, storeAnswers }: Listener,
  closed: AbortSignal,
): Promise<void> {
  let current: { mark: string; stop: AbortController } | undefined;

  async function keepFollowing(): Promise<true> {
    // There is none until a first run has made it.
    const store = await source();
    const mark = store && (await connectionMark(store));
    if (!store || !mark || (current?.mark === mark && !current.stop.signal.aborted)) return true;
    current?.stop.abort();
    current = undefined;
    const stop = following(closed);
    await followStore(store, run, changed, stop).catch((error: unknown) => {
      stop.abort();
      throw error;
    });
    current = { mark, stop };
    changed();
    return true;
  }

  do {
    const silence = setTimeout(storeAnswers, STORE_SILENCE_MS, false);
    const answers = await keepFollowing().catch(logFailure("debug", "the store cannot be followed"));
    clearTimeout(silence);
    storeAnswers(answers === true);
  } while (await rest(PING_MS, closed));
}
