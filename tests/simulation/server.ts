// What JetStream holds, in memory: the conditional log, the durable inbox, the offers and the heartbeats.
import { digestOfBytes } from "../../events/digest.ts";
import { decodeMessage, type LoggedMessage } from "../../events/message.ts";
import type { Answer, Offer, WorkerCommand } from "../../events/work.ts";

export class MemoryLog {
  readonly stored: Uint8Array[] = [];
  readonly messages: LoggedMessage[] = [];
  readonly #lastSeq = new Map<string | null, number>();

  constructor(readonly onAppend: (message: LoggedMessage) => void) {}

  lastSeq(task: string | null): number {
    return this.#lastSeq.get(task) ?? 0;
  }

  /** Undefined when the subject has moved on. */
  append(task: string | null, bytes: Uint8Array, expectedSeq: number): number | undefined {
    if (this.lastSeq(task) !== expectedSeq) return undefined;
    const seq = this.stored.push(bytes);
    const message = { ...decodeMessage(bytes), seq, hash: digestOfBytes(bytes) };
    this.#lastSeq.set(task, seq);
    this.messages.push(message);
    this.onAppend(message);
    return seq;
  }
}

export class Server {
  /** A command stays until a coordinator is done with it. */
  readonly inbox = new Set<{ command: WorkerCommand; redeliverAt: number }>();
  readonly offers: (Offer & { launch: number })[] = [];
  /** When each claim's lease was last renewed. */
  readonly heartbeats = new Map<string, number>();
  /** The workers that listen for answers, by name. */
  readonly listeners = new Map<string, (answer: Answer) => void>();

  constructor(readonly log: MemoryLog) {}
}
