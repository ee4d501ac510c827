/** Work in the background of a service. The first piece that fails stops the service. */
export class Chores {
  readonly #running = new Set<Promise<void>>();
  readonly #stop: () => void;
  #failure: { error: unknown } | undefined;

  constructor(stop: () => void) {
    this.#stop = stop;
  }

  add(work: Promise<unknown>): void {
    const settled: Promise<void> = work
      .catch((error: unknown) => {
        this.#failure ??= { error };
        this.#stop();
      })
      .then(() => void this.#running.delete(settled));
    this.#running.add(settled);
  }

  /** Waits for all work, also that which is added meanwhile, and then throws the first failure. */
  async finished(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
    if (this.#failure) throw this.#failure.error;
  }
}
