import { Chores } from "../base/chores.ts";
import { following, rest } from "../base/signals.ts";
import { messageOf } from "../base/user-error.ts";
import { coordinate } from "../coordinator/coordinator.ts";
import { saveResults } from "../outputs/results/results-folder.ts";
import { offerAdoption } from "../store/adoption.ts";
import { lightBeacon } from "../store/beacon.ts";
import type { Store } from "../store/connection.ts";
import { Journal } from "../store/journal/journal.ts";
import { loadRun, type StoredRun } from "../store/journal/stored-run.ts";
import { Log, listRuns } from "../store/log.ts";
import { createWorkStreams } from "../store/work.ts";
import { keepInformed } from "./onlookers.ts";
import type { Session } from "./session.ts";

const SCAN_INTERVAL_MS = 5_000;

/** Coordinates every live launch in a store. One run's trouble is told, and does not stop the others. */
class Service {
  readonly #session: Session;
  readonly #store: Store;
  readonly #stop: AbortController;
  readonly #chores = new Chores(() => this.#stop.abort());
  readonly #driven = new Set<string>();
  /** When each run that was found not to be live had last been written. */
  readonly #idle = new Map<string, string>();
  readonly #complaints = new Map<string, string>();
  #scanned = Promise.resolve();

  constructor(session: Session, store: Store, stop: AbortSignal) {
    this.#session = session;
    this.#store = store;
    this.#stop = following(stop);
  }

  async serve(onReady: () => void): Promise<void> {
    await createWorkStreams(this.#store);
    const withdraw = await offerAdoption(this.#store, () => this.#scan());
    onReady();
    do await this.#scan();
    while (await rest(SCAN_INTERVAL_MS, this.#stop.signal));
    withdraw();
    await this.#scanned;
    await this.#chores.finished();
  }

  #scan(): Promise<void> {
    this.#scanned = this.#scanned
      .then(async () => {
        for (const { run, updated } of await listRuns(this.#store)) {
          if (this.#driven.has(run) || this.#idle.get(run) === updated) continue;
          await this.#adoptIfLive(run, updated).catch((error: unknown) => this.#complain(run, error));
        }
      })
      .catch((error: unknown) => this.#complain("the store", error));
    return this.#scanned;
  }

  async #adoptIfLive(name: string, updated: string): Promise<void> {
    const glance = new Journal(new Log(this.#store, name));
    await glance.readSubject(null);
    if (!glance.state.record.run.snapshot.hasTag("live")) return void this.#idle.set(name, updated);
    const run = await loadRun(this.#store, name, { mends: true });
    const leave = await lightBeacon(this.#store, run.record.name, run.launch.beacon);
    this.#driven.add(name);
    this.#chores.add(this.#drive(run, leave).catch((error: unknown) => this.#complain(name, error)));
  }

  async #drive(run: StoredRun, leave: () => void): Promise<void> {
    const { name } = run.record;
    const stopInforming = keepInformed(run, this.#session.resultsOf(name), {});
    this.#session.notice(`${name}: coordinating launch ${run.launch.launch}`);
    try {
      await coordinate(run, this.#stop.signal);
    } finally {
      leave();
      this.#driven.delete(name);
      await stopInforming();
    }
    const { snapshot } = run.record.run;
    if (snapshot.hasTag("live")) return;
    await saveResults(run, this.#session.resultsOf(run.record.name));
    this.#session.notice(`${name}: ${snapshot.context.status}`);
  }

  #complain(subject: string, error: unknown): void {
    const message = messageOf(error);
    if (this.#complaints.get(subject) !== message) this.#session.notice(`${subject}: ${message}`);
    this.#complaints.set(subject, message);
  }
}

export interface ServeOptions {
  /** Stops coordinating. Live runs stay live, and go on when a coordinator is back. */
  signal: AbortSignal;
  onReady?(): void;
}

export async function serve(session: Session, { signal, onReady = () => {} }: ServeOptions): Promise<void> {
  await new Service(session, await session.store(), signal).serve(onReady);
}
