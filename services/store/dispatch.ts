import type { Sent } from "../../events/call-events.ts";
import type { WorkRole } from "../../events/role.ts";
import type { Answer, Offer, Queue, WorkerCommand } from "../../events/work.ts";
import type { Store } from "./connection.ts";
import { answers, ensureLiveStream, heartbeats, inbox, offers, queues, type Received } from "./work.ts";

/** A coordinator's side of all that passes between it and workers, for one log of one run. */
export interface Dispatch {
  /** Opens the inbox, and tells workers of these queues. */
  open(opened: Queue[]): Promise<void>;
  /** Closes every queue, and withdraws its offers. */
  close(): Promise<void>;
  /** The launch that a role's queue is open for, or 0. */
  launchOf(role: WorkRole): Promise<number>;
  offer(role: WorkRole, offer: Offer): Promise<void>;
  /** How many offers no worker has taken yet. */
  untaken(role: WorkRole): Promise<number>;
  /** Claims and reports. One that is not marked done comes again. */
  receive(signal: AbortSignal): AsyncIterable<Received<WorkerCommand>>;
  /** Resolves once all that is in the inbox now has been dealt with, by any coordinator. */
  drained(signal: AbortSignal): Promise<void>;
  answer(worker: string, answer: Answer): Promise<void>;
  /** The claims in a worker's latest heartbeat, and a number that rises with each beat. */
  heartbeatOf(worker: string): Promise<{ claims: string[]; seq: number } | undefined>;
  /** What a worker last said that it had sent for a claim. */
  sentUnder?(lease: { worker: string; claim: string }): Promise<Sent | undefined>;
  /** Makes the place where running calls show their steps. */
  offerLiveView(): Promise<void>;
}

export function dispatchIn(store: Store, channel: string): Dispatch {
  return {
    async open(opened) {
      await Promise.all([inbox.open(store, channel), ...opened.map((queue) => queues.open(store, queue))]);
    },
    close: () => queues.close(store, channel),
    launchOf: (role) => queues.launchOf(store, channel, role),
    offer: (role, offer) => offers.send(store, channel, role, offer),
    untaken: (role) => offers.count(store, channel, role),
    receive: (signal) => inbox.receive(store, channel, signal),
    drained: (signal) => inbox.drained(store, channel, signal),
    answer: (worker, answer) => answers.send(store, worker, answer),
    heartbeatOf: (worker) => heartbeats.latest(store, worker),
    sentUnder: (lease) => heartbeats.sentUnder(store, lease),
    offerLiveView: () => ensureLiveStream(store),
  };
}
