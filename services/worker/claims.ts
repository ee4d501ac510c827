import { randomUUID } from "node:crypto";
import type { Answer, Grant, Offer, Queue } from "../../events/work.ts";
import { INTERRUPTED } from "../agents/ending.ts";
import type { Store } from "../store/connection.ts";
import { answers, inbox } from "../store/work.ts";
import { type AttemptResult, withoutCall } from "./attempt.ts";

/** With no answer by then no coordinator is at work, and the slot is better used elsewhere. */
const ANSWER_WAIT_MS = 15_000;

interface Held {
  answer(grant: Grant | undefined): void;
  revoked: AbortController;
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

  constructor(store: Store, claimant: Claimant) {
    this.#store = store;
    this.#claimant = claimant;
  }

  get held(): string[] {
    return [...this.#held.keys()];
  }

  async listen(until: AbortSignal): Promise<void> {
    for await (const answer of answers.receive(this.#store, this.#claimant.worker, until)) await this.#hear(answer);
  }

  /** Claims an offer and, if it is granted, reports what `work` makes of it. `giveUp` ends the wait for an answer. */
  async pursue(
    { run, launch }: Queue,
    offer: Offer,
    giveUp: AbortSignal,
    work: (grant: Grant, revoked: AbortSignal) => Promise<AttemptResult>,
  ): Promise<void> {
    const claim = randomUUID();
    const revoked = new AbortController();
    const answered = new Promise<Grant | undefined>((resolve) => {
      const answer = (grant: Grant | undefined) => {
        stopWaiting();
        resolve(grant);
      };
      this.#held.set(claim, { answer, revoked });
    });
    const abandon = () => {
      this.#abandoned.add(claim);
      this.#held.get(claim)?.answer(undefined);
    };
    const timer = setTimeout(abandon, ANSWER_WAIT_MS);
    giveUp.addEventListener("abort", abandon);
    const stopWaiting = () => {
      clearTimeout(timer);
      giveUp.removeEventListener("abort", abandon);
    };
    try {
      await inbox.send(this.#store, run, { type: "claimCall", ...offer, ...this.#claimant, launch, claim });
      const grant = await answered;
      if (grant) await this.#report(grant, await work(grant, revoked.signal));
    } finally {
      stopWaiting();
      this.#held.delete(claim);
    }
  }

  async #hear(answer: Answer): Promise<void> {
    const held = this.#held.get(answer.claim);
    const grant = answer.type === "granted" ? answer : undefined;
    if (answer.type === "revoked") held?.revoked.abort();
    else if (!this.#abandoned.delete(answer.claim)) held?.answer(grant);
    else if (grant) await this.#report(grant, withoutCall(INTERRUPTED));
  }

  #report({ run, task, generation, call, attempt }: Grant, result: AttemptResult): Promise<void> {
    return inbox.send(this.#store, run, { type: "reportCall", task, generation, call, attempt, ...result });
  }
}
