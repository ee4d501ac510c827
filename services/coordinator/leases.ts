import type { Clock } from "../base/clock.ts";
import { logFailure } from "../base/logger.ts";
import { rest } from "../base/signals.ts";
import { type Lease, type Ledger, leasesIn } from "../projections/ledger.ts";
import type { Dispatch } from "../store/dispatch.ts";

/** Heartbeats are looked at this many times in a lease. */
const LOOKS_PER_LEASE = 4;
const MAX_SWEEP_INTERVAL_MS = 2_000;

interface Surroundings {
  dispatch: Dispatch;
  clock: Clock;
}

/**
 * Times the silence of each lease on this process's own clock, so machines need not agree on the time.
 * Only time in which heartbeats could be read counts: an outage or a freeze starts every clock again.
 */
class LeaseWatch {
  readonly #dispatch: Dispatch;
  readonly #clock: Clock;
  readonly #leaseMs: number;
  #heard = new Map<string, { seq: number; at: number }>();
  #lookedAt: number;

  constructor({ dispatch, clock }: Surroundings, leaseSeconds: number) {
    this.#dispatch = dispatch;
    this.#clock = clock;
    this.#lookedAt = clock.elapsedMs();
    this.#leaseMs = leaseSeconds * 1000;
  }

  /** The leases that have run out. */
  async look(leases: Lease[]): Promise<Lease[]> {
    const workers = [...new Set(leases.map(({ worker }) => worker))];
    const beats = await Promise.all(workers.map((worker) => this.#dispatch.heartbeatOf(worker))).catch(
      logFailure("warn", "heartbeats cannot be read, so no lease runs out for now"),
    );
    const now = this.#clock.elapsedMs();
    if (!beats || now - this.#lookedAt > this.#leaseMs) this.#heard.clear();
    this.#lookedAt = now;
    const renewedAt = new Map(beats?.flatMap((beat) => beat?.claims.map((claim) => [claim, beat.seq] as const) ?? []));
    this.#heard = new Map(
      leases.map(({ claim }) => {
        const [heard, seq = 0] = [this.#heard.get(claim), renewedAt.get(claim)];
        return [claim, heard && seq <= heard.seq ? heard : { seq, at: now }];
      }),
    );
    return leases.filter(({ claim }) => now - (this.#heard.get(claim)?.at ?? now) >= this.#leaseMs);
  }
}

/** At every sweep, the leases that have run out. Results that waited in the inbox have been dealt with by then. */
export async function* sweeps(
  { dispatch, clock }: Surroundings,
  leaseSeconds: number,
  ledger: Ledger,
  signal: AbortSignal,
): AsyncGenerator<Lease[]> {
  const watch = new LeaseWatch({ dispatch, clock }, leaseSeconds);
  while (await rest(Math.min((leaseSeconds * 1000) / LOOKS_PER_LEASE, MAX_SWEEP_INTERVAL_MS), signal, clock)) {
    const expired = await watch.look(leasesIn(ledger));
    if (expired.length > 0) await dispatch.drained(signal);
    if (!signal.aborted) yield expired;
  }
}
