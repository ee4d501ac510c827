import { randomUUID } from "node:crypto";
import type { Sent } from "../../events/call-events.ts";
import type { Answer, Grant, Offer, Queue } from "../../events/work.ts";
import { INTERRUPTED } from "../agents/ending.ts";
import { following } from "../base/signals.ts";
import type { Store } from "../store/connection.ts";
import { answers, inbox } from "../store/work.ts";
import { type AttemptResult, withoutCall } from "./attempt.ts";
import { Slices } from "./slices.ts";

/** With no answer by then no coordinator is at work, and the slot is better used elsewhere. */
const ANSWER_WAIT_MS = 15_000;
const LAST_ANSWER_WAIT_MS = 2_000;

interface Held {
  answer(grant: Grant | undefined): void;
  abandon(): void;
  stop: AbortController;
  slices?: Slices;
  sent?: Sent;
}

export interface Claimant {
  worker: string;
  attached: boolean;
}

/** A worker's side of leases: it asks for one, holds it while the call runs, and lets go once the result is on disk. */
export class Claims {
  readonly #store: Store;
  readonly #claimant: Claimant;
  readonly #held = new Map<string, Held>();
  /** Claims given up before their answer came. A late grant is handed back, so that nobody waits out its lease. */
  readonly #abandoned = new Set<string>();
  #gaveUp = false;

  constructor(store: Store, claimant: Claimant) {
    this.#store = store;
    this.#claimant = claimant;
  }

  get held(): string[] {
    return [...this.#held.keys()];
  }

  /** By claim. */
  get sent(): Record<string, Sent> {
    return Object.fromEntries([...this.#held].flatMap(([claim, { sent }]) => (sent ? [[claim, sent]] : [])));
  }

  noteSent(claim: string, sent: Sent): void {
    const held = this.#held.get(claim);
    if (held) held.sent = sent;
  }

  async listen(until: AbortSignal): Promise<void> {
    for await (const answer of answers.receive(this.#store, this.#claimant.worker, until)) await this.#hear(answer);
  }

  /** Stops the calls under way. A claim that is granted within moments is handed back, so that it costs nothing. */
  giveUp(): void {
    this.#gaveUp = true;
    for (const { abandon, stop } of this.#held.values()) {
      setTimeout(abandon, LAST_ANSWER_WAIT_MS).unref();
      stop.abort();
    }
  }

  /** Claims an offer and, if it is granted, reports what `work` makes of it. */
  async pursue(
    { run, launch }: Queue,
    offer: Offer,
    work: (grant: Grant, stopped: AbortSignal, slices?: Slices) => Promise<AttemptResult>,
  ): Promise<void> {
    if (this.#gaveUp) return;
    const claim = randomUUID();
    const stop = following();
    let timer: NodeJS.Timeout | undefined;
    const answered = new Promise<Grant | undefined>((resolve) => {
      const answer = (grant: Grant | undefined) => {
        clearTimeout(timer);
        timer = undefined;
        resolve(grant);
      };
      const abandon = () => {
        if (timer) this.#abandoned.add(claim);
        answer(undefined);
      };
      timer = setTimeout(abandon, ANSWER_WAIT_MS);
      this.#held.set(claim, { answer, abandon, stop });
    });
    try {
      await inbox.send(this.#store, run, { type: "claimCall", ...offer, ...this.#claimant, launch, claim });
      const grant = await answered;
      if (grant)
        await this.#report(
          grant,
          stop.signal.aborted ? withoutCall(INTERRUPTED) : await work(grant, stop.signal, this.#slicesFor(grant)),
        );
    } finally {
      clearTimeout(timer);
      this.#held.delete(claim);
      // An agent CLI may end while its request waits for a slice, and that wait would keep the process alive.
      stop.abort();
    }
  }

  #slicesFor(grant: Grant): Slices | undefined {
    const held = this.#held.get(grant.claim);
    if (held && grant.sliced) held.slices = new Slices(this.#store, this.#claimant.worker, grant, held.stop);
    return held?.slices;
  }

  async #hear(answer: Answer): Promise<void> {
    const held = this.#held.get(answer.claim);
    const grant = answer.type === "granted" ? answer : undefined;
    // A call under way is declined only when its request for a slice could not be read.
    if (answer.type === "revoked" || (answer.type === "declined" && held?.slices)) held?.stop.abort();
    else if (answer.type === "funded") held?.slices?.hear(answer);
    else if (!this.#abandoned.delete(answer.claim)) held?.answer(grant);
    else if (grant) await this.#report(grant, withoutCall(INTERRUPTED));
  }

  #report({ run, task, generation, call, attempt }: Grant, result: AttemptResult): Promise<void> {
    return inbox.send(this.#store, run, { type: "reportCall", task, generation, call, attempt, ...result });
  }
}
