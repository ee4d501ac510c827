/** Counts the calls that may still start, and serves those who wait in order. */
export class Slots {
  #free: number;
  readonly #takers = new Set<() => void>();
  readonly #watchers = new Set<() => void>();

  constructor(count: number) {
    this.#free = count;
  }

  get free(): number {
    return this.#free;
  }

  /** Resolves once a slot is free, without taking it, or once `signal` aborts. */
  async vacancy(signal: AbortSignal): Promise<void> {
    if (this.#free === 0) await waitIn(this.#watchers, signal);
  }

  /** Resolves to false if no slot came free in time. */
  async take(withinMs: number): Promise<boolean> {
    if (this.#free === 0) return waitIn(this.#takers, AbortSignal.timeout(withinMs));
    this.#free--;
    return true;
  }

  release(): void {
    const [taker] = this.#takers;
    if (!taker) this.#free++;
    for (const wake of taker ? [taker] : [...this.#watchers]) wake();
  }
}

function waitIn(line: Set<() => void>, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return Promise.resolve(false);
  return new Promise((resolve) => {
    const leave = () => {
      line.delete(leave);
      signal.removeEventListener("abort", leave);
      resolve(!signal.aborted);
    };
    line.add(leave);
    signal.addEventListener("abort", leave);
  });
}
