import type { AgentSettings } from "../../events/agent.ts";
import { timerMs } from "./ending.ts";

export const DEFAULT_IDLE_SECONDS = 300;

/** How long one request may be silent, and the setting that makes it so. */
export interface SilenceLimit {
  seconds: number;
  setting: "idleSeconds" | "timeoutSeconds";
}

/** One request to a model, as the clock sees it. */
export interface RequestWatch {
  /** Fires when the request has been silent for too long, or the call is over. */
  signal: AbortSignal;
  readonly hasStalled: boolean;
  /** To be called whenever something arrives. */
  heard(): void;
  /** The time of a request that the provider failed is given back to the call. */
  end(how: "answered" | "failed"): void;
}

/** A call's deadline. Only the agent's own time counts, and not that spent on a failing provider or on the budget. */
export class CallClock {
  /** Fires at the deadline, or when the call is stopped from outside. */
  readonly signal: AbortSignal;
  readonly silence: SilenceLimit;
  readonly #stop = new AbortController();
  readonly #limitMs: number;
  readonly #startedMs = performance.now();
  #timer: NodeJS.Timeout | undefined;
  #excusedMs = 0;
  /** The stretches given back, in order and apart. Waits may overlap, and a moment is given back only once. */
  readonly #excused: { fromMs: number; toMs: number }[] = [];
  /** While something is awaited whose time may yet be given back, the deadline waits for it. */
  #undecided = 0;
  #isClosed = false;

  constructor({ timeoutSeconds, idleSeconds = DEFAULT_IDLE_SECONDS }: AgentSettings, outside: AbortSignal) {
    this.signal = AbortSignal.any([outside, this.#stop.signal]);
    this.silence =
      timeoutSeconds < idleSeconds
        ? { seconds: timeoutSeconds, setting: "timeoutSeconds" }
        : { seconds: idleSeconds, setting: "idleSeconds" };
    this.#limitMs = timeoutSeconds * 1000;
    this.#arm();
  }

  get secondsLeft(): number {
    return (this.#limitMs + this.#excusedMs - (performance.now() - this.#startedMs)) / 1000;
  }

  /** Stops the clock until `waiting` settles. */
  excuse<Result>(waiting: Promise<Result>): Promise<Result> {
    const decide = this.#suspend();
    return waiting.finally(() => decide(true));
  }

  watchRequest(): RequestWatch {
    const decide = this.#suspend();
    const stall = new AbortController();
    const idle = setTimeout(() => stall.abort(), timerMs(this.silence.seconds));
    let hasEnded = false;
    return {
      signal: AbortSignal.any([this.signal, stall.signal]),
      get hasStalled() {
        return stall.signal.aborted;
      },
      heard: () => {
        if (hasEnded) return;
        idle.refresh();
        if (this.secondsLeft <= 0) this.#stop.abort();
      },
      end(how) {
        if (hasEnded) return;
        hasEnded = true;
        clearTimeout(idle);
        decide(how === "failed");
      },
    };
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #suspend(): (isExcused: boolean) => void {
    const sinceMs = performance.now();
    this.#undecided += 1;
    return (isExcused) => {
      if (isExcused) this.#giveBackSince(sinceMs);
      this.#undecided -= 1;
      this.#arm();
    };
  }

  #giveBackSince(sinceMs: number): void {
    const overlapping = this.#excused.splice(this.#excused.findLastIndex(({ toMs }) => toMs < sinceMs) + 1);
    const joined = { fromMs: Math.min(sinceMs, overlapping[0]?.fromMs ?? sinceMs), toMs: performance.now() };
    this.#excused.push(joined);
    for (const { fromMs, toMs } of overlapping) this.#excusedMs -= toMs - fromMs;
    this.#excusedMs += joined.toMs - joined.fromMs;
  }

  #arm(): void {
    clearTimeout(this.#timer);
    if (this.#isClosed) return;
    const { secondsLeft } = this;
    if (secondsLeft > 0) this.#timer = setTimeout(() => this.#arm(), timerMs(secondsLeft));
    else if (this.#undecided === 0) this.#stop.abort();
  }
}
