import type { Digest } from "../../../events/digest.ts";

export interface Link {
  /** The `seq` of the message's first event. */
  seq: number;
  previous: Digest | null;
  hash: Digest;
  type: string;
  events: number;
}

/** One subject's hash chain. It goes on past a break, so that every break is found. */
export class Chain {
  /** The number of events up to each message. */
  readonly #hashes = new Map<Digest, number>();
  #events = 0;
  #sealedEvents = 0;
  readonly #breaks: Link[] = [];
  #head: Digest | null = null;

  /** Returns whether the link follows from the one before. */
  add(link: Link): boolean {
    const follows = link.previous === this.#head;
    if (!follows) this.#breaks.push(link);
    this.#events += link.events;
    this.#hashes.set(link.hash, this.#events);
    this.#head = link.hash;
    return follows;
  }

  /** Returns whether the chain has that head. */
  seal(head: Digest): boolean {
    this.#sealedEvents = this.#hashes.get(head) ?? this.#sealedEvents;
    return this.holds(head);
  }

  get isWhole(): boolean {
    return this.#breaks.length === 0;
  }

  get unsealedEvents(): number {
    return this.#events - this.#sealedEvents;
  }

  holds(hash: Digest): boolean {
    return this.#hashes.has(hash);
  }

  /** Only the whole chain tells a message that is gone from one that is elsewhere. */
  breaks(): { seq: number; problem: string }[] {
    return this.#breaks.map(({ seq, type, previous }) => {
      const isElsewhere = previous === null || this.holds(previous);
      return {
        seq,
        problem: isElsewhere ? `${type} is out of order` : `the message before ${type} was changed or removed`,
      };
    });
  }
}
