// Simulated time, chance and network. Nothing else in a simulation is a source of any, so a seed decides it all.
import { setImmediate } from "node:timers/promises";

const MAX_LATENCY_MS = 15;
const MAX_STALL_MS = 2_500;
const TEND_MS = 200;
const MAX_CALM_MS = 300_000;

/** How often each fault strikes where it can, in the roughest weather. */
const FAULT_RATES = {
  lostMessage: 0.15,
  repeatedMessage: 0.2,
  lateMessage: 0.1,
  coordinatorCrash: 0.003,
  coordinatorStall: 0.01,
  appendTimeout: 0.15,
  workerDeath: 0.02,
  workerFreeze: 0.05,
  agentFailure: 0.1,
  operator: 0.15,
};
export type Fault = keyof typeof FAULT_RATES;
export const FAULTS = Object.keys(FAULT_RATES) as Fault[];

/** A worker's work, which waits on the network at each `yield`. It may be stalled or killed there. */
export type Steps<Result = void> = Generator<void, Result>;

export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** A counter through an integer hash, so that neighbouring seeds share nothing. */
  fraction(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }
}

export class World {
  now = 0;
  /** How often each fault, and each other thing worth counting, has happened. */
  readonly counts = new Map<string, number>();
  #failure: { error: unknown } | undefined;
  #hasResumed = false;
  readonly #rates: Map<Fault, number>;
  /** The soonest is last. */
  readonly #due: { at: number; act: () => void }[] = [];

  constructor(
    readonly random: Random,
    /** When faults stop. */
    readonly calmAt: number,
    readonly trace?: (line: string) => void,
  ) {
    // Each seed leaves some faults out, or the frequent ones would hide what the rare ones do.
    this.#rates = new Map(FAULTS.map((fault) => [fault, FAULT_RATES[fault] * random.pick([0, 0.3, 1])]));
  }

  count(name: string): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  strikes(fault: Fault, victim = ""): boolean {
    if (this.now >= this.calmAt || this.random.fraction() >= (this.#rates.get(fault) ?? 0)) return false;
    this.count(fault);
    this.trace?.(`${this.now} ms  ${fault} ${victim}`);
    return true;
  }

  latency(): number {
    return this.random.between(1, MAX_LATENCY_MS);
  }

  stall(): number {
    return this.random.between(MAX_LATENCY_MS, MAX_STALL_MS);
  }

  after(ms: number, act: () => void): void {
    const at = this.now + ms;
    this.#due.splice(this.#due.findLastIndex((other) => other.at > at) + 1, 0, { at, act });
  }

  /** A message, which may arrive never, late or twice. */
  send(arrive: () => void): void {
    if (this.strikes("lostMessage")) return;
    this.after(this.strikes("lateMessage") ? this.stall() : this.latency(), arrive);
    if (this.strikes("repeatedMessage")) this.after(this.stall(), arrive);
  }

  /** Keeps the first fault, which real code might otherwise catch. */
  fail(error: unknown): void {
    this.#failure ??= { error };
  }

  /** Lets real, asynchronous code go on. */
  resume(act: () => void): void {
    this.#hasResumed = true;
    act();
  }

  /** Runs, and has the operator look after things every so often. */
  async tendUntil(isOver: () => boolean, tend: () => void): Promise<void> {
    const again = () => {
      this.resume(tend);
      this.after(TEND_MS, again);
    };
    this.after(0, again);
    await this.#runWhile(() => !isOver() && this.now < this.calmAt + MAX_CALM_MS);
    if (!isOver()) throw new Error("it ends once faults stop: the run is still going");
  }

  /** Does each thing as it comes due. Real code that was resumed runs until it waits again, before time moves on. */
  async #runWhile(goesOn: () => boolean): Promise<void> {
    while (goesOn()) {
      const next = this.#due.pop();
      if (!next) throw new Error("nothing is left to happen");
      this.now = next.at;
      next.act();
      if (this.#hasResumed) await setImmediate();
      this.#hasResumed = false;
      if (this.#failure) throw this.#failure.error;
    }
  }
}
