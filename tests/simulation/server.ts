// What JetStream holds, in memory: the conditional log, the blobs, the durable inbox, the offers and the heartbeats.
import { chainOf, type LogKind } from "../../events/logs.ts";
import type { LoggedMessage } from "../../events/message.ts";
import type { Answer, Offer, WorkerCommand } from "../../events/work.ts";
import type { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { parseLogged } from "../../services/store/log.ts";

export class MemoryLog {
  readonly stored: Uint8Array[] = [];
  readonly messages: LoggedMessage[] = [];
  /** Readers that have caught up. Each hears once. */
  readonly waiting: (() => void)[] = [];
  readonly #lastSeq = new Map<string | null, number>();

  constructor(
    readonly kind: LogKind,
    readonly onAppend: (message: LoggedMessage) => void,
  ) {}

  lastSeq(task: string | null): number {
    return this.#lastSeq.get(chainOf(this.kind, task)) ?? 0;
  }

  /** Undefined when the chain has moved on. */
  append(task: string | null, bytes: Uint8Array, expectedSeq: number): number | undefined {
    if (this.lastSeq(task) !== expectedSeq) return undefined;
    const seq = this.stored.push(bytes);
    const message = parseLogged(seq, bytes, this.kind);
    this.#lastSeq.set(chainOf(this.kind, task), seq);
    this.messages.push(message);
    this.onAppend(message);
    for (const wake of this.waiting.splice(0)) wake();
    return seq;
  }
}

export class Server {
  /** A command stays until a coordinator is done with it. */
  readonly inbox = new Set<{ command: WorkerCommand; redeliverAt: number }>();
  readonly offers: Offer[] = [];
  /** The launch that the queues are open for, or 0. */
  openFor = 0;
  /** The latest of each worker. */
  readonly heartbeats = new Map<string, { claims: string[]; seq: number }>();
  /** The workers that listen for answers, by name. */
  readonly listeners = new Map<string, (answer: Answer) => void>();

  constructor(
    readonly log: MemoryLog,
    readonly blobs: MemoryBlobs,
  ) {}
}
