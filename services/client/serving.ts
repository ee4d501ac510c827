import { channelOf, type LogKind } from "../../events/logs.ts";
import { Chores } from "../base/chores.ts";
import { following, rest } from "../base/signals.ts";
import { messageOf } from "../base/user-error.ts";
import { coordinate, partsFor } from "../coordinator/coordinator.ts";
import { isLive } from "../projections/run-record.ts";
import { launchStanding } from "../projections/summary.ts";
import { offerAdoption } from "../store/adoption.ts";
import { lightBeacon } from "../store/beacon.ts";
import type { Store } from "../store/connection.ts";
import { readOpenJudging } from "../store/journal/judging.ts";
import { checkNothingLost } from "../store/journal/losses.ts";
import { readJournal, readLaunches, type StoredRun, withLaunch } from "../store/journal/stored-run.ts";
import { Log, listRuns } from "../store/log.ts";
import { createWorkStreams } from "../store/work.ts";
import { conclude } from "./drive.ts";
import { makeWayForResults } from "./keeping.ts";
import type { Metrics } from "./metrics/metrics.ts";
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
  /** For each log that was found not to be live, a mark of its last write. */
  readonly #idle = new Map<string, string>();
  readonly #complaints = new Map<string, string>();
  #scanned = Promise.resolve();

  constructor(
    session: Session,
    store: Store,
    stop: AbortSignal,
    private readonly measure: ReturnType<Metrics["ofLaunches"]>,
  ) {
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
        // All runs' grades share a stream, so its last write stands for each of them.
        const lastGrade = await new Log(this.#store, "", "grades").lastSeq();
        for (const { run, updated } of await listRuns(this.#store)) {
          await this.#look(run, "main", updated);
          if (lastGrade) await this.#look(run, "grades", String(lastGrade));
        }
      })
      .catch((error: unknown) => this.#complain("the store", error));
    return this.#scanned;
  }

  async #look(name: string, kind: LogKind, written: string): Promise<void> {
    const channel = channelOf(name, kind);
    if (this.#driven.has(channel) || this.#idle.get(channel) === written) return;
    const complain = (error: unknown) => this.#complain(channel, error);
    try {
      const run = await this.#ifLive(name, kind);
      if (!run) return void this.#idle.set(channel, written);
      const leave = await lightBeacon(this.#store, name, run.launch.beacon);
      this.#driven.add(channel);
      this.#chores.add(this.#drive(run, channel, leave).catch(complain));
    } catch (error) {
      complain(error);
    }
  }

  async #ifLive(name: string, kind: LogKind): Promise<StoredRun | undefined> {
    const store = this.#store;
    const glance = await (kind === "main" ? readLaunches(store, name) : readOpenJudging(store, name));
    if (!glance || !isLive(glance.state.record)) return undefined;
    const main = await readJournal(store, name);
    await checkNothingLost(this.#session.placeOf(store, name), main);
    if (kind === "main") await makeWayForResults(this.#session, { store, journal: main });
    return withLaunch(store, kind === "main" ? main : glance, true);
  }

  async #drive(run: StoredRun, channel: string, leave: () => void): Promise<void> {
    const stopInforming = keepInformed(this.#session, run, {});
    const stopMeasuring = this.measure(run, channel);
    this.#session.notice(`${channel}: coordinating launch ${run.launch.launch}`);
    try {
      await coordinate(partsFor(run), this.#stop.signal);
    } finally {
      leave();
      this.#driven.delete(channel);
      stopMeasuring();
      await stopInforming();
    }
    if (isLive(run.record)) return;
    await conclude(this.#session, run);
    this.#session.notice(`${channel}: ${launchStanding(run.record).status}`);
  }

  #complain(subject: string, error: unknown): void {
    const message = messageOf(error);
    if (this.#complaints.get(subject) !== message) this.#session.warn(`${subject}: ${message}`);
    this.#complaints.set(subject, message);
  }
}

export interface ServeOptions {
  /** Stops coordinating. Live runs stay live, and go on when a coordinator is back. */
  signal: AbortSignal;
  onReady?(): void;
}

export async function serve(session: Session, { signal, onReady = () => {} }: ServeOptions): Promise<void> {
  const measure = (await session.metrics()).ofLaunches();
  await new Service(session, await session.store(), signal, measure).serve(onReady);
}
