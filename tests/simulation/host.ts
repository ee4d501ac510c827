// A process that runs the real coordinator. It stands in only for the clock and the network, and can be stalled or
// killed at every wait.

import type { Outcome } from "../../events/outcome.ts";
import type { PinnedTask } from "../../events/task.ts";
import type { Clock } from "../../services/base/clock.ts";
import { coordinate } from "../../services/coordinator/coordinator.ts";
import type { Scope } from "../../services/projections/scope.ts";
import type { Dispatch } from "../../services/store/dispatch.ts";
import { Journal } from "../../services/store/journal/journal.ts";
import type { EventLog } from "../../services/store/log.ts";
import { RUN } from "./scenario.ts";
import type { Server } from "./server.ts";
import type { Site } from "./site.ts";
import type { World } from "./world.ts";

const POLL_MS = 40;
const REDELIVER_MS = 400;

export class Host {
  alive = true;
  #stalledUntil = 0;

  readonly clock: Clock = {
    now: () => this.world.now,
    elapsedMs: () => this.world.now,
    after: (ms, act) => {
      let isWanted = true;
      this.#after(Math.max(ms, 0), () => isWanted && act());
      return () => {
        isWanted = false;
      };
    },
  };

  constructor(readonly world: World) {}

  /** The process ends with its work. */
  run(work: Promise<unknown>): this {
    work
      .catch((error) => this.world.fail(error))
      .finally(() => {
        this.alive = false;
      });
    return this;
  }

  journalOf(site: Site): Journal {
    const journal = new Journal(this.#log(site.server), { clock: this.clock });
    site.journals.push(journal);
    return journal;
  }

  async coordinate(site: Site, scope: Scope, journal = this.journalOf(site)): Promise<void> {
    const { server, audit } = site;
    const leaks = async (task: PinnedTask, outcome: Outcome) => audit.screened(task.id, outcome);
    const parts = { journal, scope, blobs: server.blobs, leaks, dispatch: this.#dispatch(server), clock: this.clock };
    await journal.read();
    await coordinate(parts, new AbortController().signal);
  }

  /** Every wait of this process ends here. That of a dead one never does. */
  #after(ms: number, resume: () => void): void {
    const { world } = this;
    world.after(ms, () => {
      if (world.now < this.#stalledUntil) return this.#after(this.#stalledUntil - world.now + world.latency(), resume);
      if (this.alive && world.strikes("coordinatorCrash")) this.alive = false;
      if (!this.alive) return;
      world.resume(resume);
      if (world.strikes("coordinatorStall")) this.#stalledUntil = world.now + world.stall();
    });
  }

  #wait(ms = this.world.latency()): Promise<void> {
    return new Promise((resolve) => this.#after(ms, resolve));
  }

  /** A request and its reply. */
  async #ask<Result>(onServer: () => Result): Promise<Result> {
    await this.#wait();
    const result = onServer();
    await this.#wait();
    return result;
  }

  #log(server: Server): EventLog {
    const { world } = this;
    const { log } = server;
    const host = this;
    return {
      run: RUN,
      kind: log.kind,
      async append(task, bytes, after) {
        const land = () => log.append(task, bytes, after);
        // One that timed out may land at any time, also after its coordinator has died.
        const seq = await host.#ask(() => (world.strikes("appendTimeout") ? void world.send(land) : land()));
        if (seq === undefined) world.count("appendRetried");
        return seq;
      },
      async *read({ from = 1, follow, skip } = {}) {
        let next = from;
        do {
          // A reader lags by the time that the reply takes.
          const until = await host.#ask(() => log.messages.length);
          for (; next <= until; next++) if (!skip?.(next)) yield log.messages[next - 1];
          if (follow && next > log.messages.length) await host.#news(server, follow);
        } while (follow && !follow.aborted);
      },
    };
  }

  #news(server: Server, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        signal.removeEventListener("abort", wake);
        this.world.resume(resolve);
      };
      if (signal.aborted) return resolve();
      signal.addEventListener("abort", wake);
      server.log.waiting.push(wake);
    });
  }

  #dispatch(server: Server): Dispatch {
    const { world } = this;
    const host = this;
    return {
      open: ([queue]) =>
        this.#ask(() => {
          server.openFor = queue.launch;
        }),
      close: () =>
        this.#ask(() => {
          server.openFor = 0;
          server.offers.length = 0;
        }),
      launchOf: () => this.#ask(() => server.openFor),
      offer: async (_, offer) => world.send(() => server.offers.push(offer)),
      untaken: () => this.#ask(() => server.offers.length),
      async *receive(signal) {
        for (; !signal.aborted; await host.#wait(POLL_MS + world.latency())) {
          for (const entry of [...server.inbox].filter(({ redeliverAt }) => redeliverAt <= world.now)) {
            entry.redeliverAt = world.now + REDELIVER_MS;
            yield { value: entry.command, done: () => world.send(() => server.inbox.delete(entry)), decline() {} };
          }
        }
      },
      async drained(signal) {
        const waiting = await host.#ask(() => [...server.inbox]);
        while (!signal.aborted && waiting.some((entry) => server.inbox.has(entry))) await host.#wait(POLL_MS);
      },
      answer: async (worker, answer) => world.send(() => server.listeners.get(worker)?.(answer)),
      heartbeatOf: (worker) => this.#ask(() => server.heartbeats.get(worker)),
      offerLiveView: async () => {},
    };
  }
}
