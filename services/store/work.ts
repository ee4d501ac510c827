// The streams between coordinators and workers. They hold no truth: all in them can be made again or goes to the log.

import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, type Consumer, type JsMsg, nanos, RetentionPolicy, StorageType } from "nats";
import { z } from "zod";
import type { Sent } from "../../events/call-events.ts";
import { decode, encode } from "../../events/codec.ts";
import { WorkRole } from "../../events/role.ts";
import { Answer, ClaimCall, Heartbeat, Offer, Queue, WorkerCommand } from "../../events/work.ts";
import { logFailure, logger } from "../base/logger.ts";
import { ensureStream, purge, type Store, streamInfo } from "./connection.ts";
import { orAbsent, throughOutage } from "./errors.ts";
import { consumers, streams, subjects } from "./names.ts";
import { pull, readStream } from "./reading.ts";
import { soundReport } from "./sound-report.ts";

/** A message that its taker did not settle comes again after this long. A repeat does no harm. */
const REDELIVERY_MS = 3_000;
const KEEP_ALIVE_MS = REDELIVERY_MS / 4;
const INBOX_BATCH = 128;
const DRAIN_POLL_MS = 25;
const KEPT_FOR_MS = 10 * 60_000;
/** A killed launch may be resumed much later, and its last heartbeat says what the lost calls had sent. */
const HEARTBEAT_KEPT_MS = 24 * 3_600_000;
const LIVE_BYTES = 32 * 1024 ** 2;
const LIVE_MS = 3_600_000;
/** Live output is no truth, so it is worth neither a disk write nor a replica. A server that restarts forgets the stream. */
export async function ensureLiveStream({ manager }: Store): Promise<void> {
  const limits = { storage: StorageType.Memory, num_replicas: 1, max_bytes: LIVE_BYTES, max_age: nanos(LIVE_MS) };
  if (await manager.streams.info(streams.live).catch(orAbsent)) return;
  await manager.streams.add({ name: streams.live, subjects: ["h2.live.>"], ...limits });
}

export interface Received<Value> {
  value: Value;
  /** Removes the message. */
  done(): void;
  /** Passes it on to another taker. */
  decline(): void;
}

export async function createWorkStreams(store: Store): Promise<void> {
  const queue = { retention: RetentionPolicy.Workqueue };
  const latest = { max_msgs_per_subject: 1 };
  const passing = { max_age: nanos(KEPT_FOR_MS) };
  await Promise.all([
    ensureStream(store, { name: streams.offers, subjects: ["h2.offer.>"], ...queue }),
    ensureStream(store, { name: streams.inbox, subjects: ["h2.inbox.>"], ...queue }),
    ensureStream(store, { name: streams.answers, subjects: ["h2.answer.>"], ...passing }),
    ensureStream(store, {
      name: streams.heartbeats,
      subjects: ["h2.heartbeat.>"],
      ...latest,
      max_age: nanos(HEARTBEAT_KEPT_MS),
    }),
  ]);
  await ensureStream(store, { name: streams.queues, subjects: ["h2.queue.>"], ...latest });
}

/** The queues' stream is made last, so it stands for all. A worker's credentials may not look at every other. */
export async function hasWorkStreams(store: Store): Promise<boolean> {
  return Boolean(await streamInfo(store, streams.queues));
}

async function send(store: Store, subject: string, value: unknown): Promise<void> {
  const bytes = encode(value);
  await store.together();
  await throughOutage(() => store.jetStream.publish(subject, bytes));
}

/** Anyone with a worker's rights may have written it, so a message that does not parse is passed over. */
export function parsed<Value>(schema: z.ZodType<Value>, bytes: Uint8Array): Value | undefined {
  try {
    return decode(schema, bytes);
  } catch (error) {
    return logFailure("warn", "a message that does not parse is passed over")(error);
  }
}

function receivedIn<Value>(store: Store, value: Value, message: JsMsg): Received<Value> {
  const done = () => void store.together().then(() => store.nats.isClosed() || message.ack());
  return { value, done, decline: () => message.nak() };
}

async function ensureConsumer(store: Store, stream: string, name: string, subject: string): Promise<Consumer> {
  const config = {
    durable_name: name,
    filter_subject: subject,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(REDELIVERY_MS),
  };
  return store.jetStream.consumers.getPullConsumerFor(
    await throughOutage(() => store.manager.consumers.add(stream, config)),
  );
}

/** Calls wait in one queue for each role of a live run. */
export const queues = {
  async open(store: Store, queue: Queue): Promise<void> {
    const { run, role } = queue;
    await ensureConsumer(store, streams.offers, consumers.offers(run, role), subjects.offer(run, role));
    await send(store, subjects.queue(run, role), queue);
  },

  async close(store: Store, run: string): Promise<void> {
    await Promise.all(WorkRole.options.map((role) => send(store, subjects.queue(run, role), null)));
    await purge(store, streams.offers, subjects.offer(run, "*"));
  },

  /** The launch that a queue is open for, or 0. */
  async launchOf({ manager }: Store, run: string, role: WorkRole): Promise<number> {
    const stored = await manager.streams.getMessage(streams.queues, { last_by_subj: subjects.queue(run, role) });
    return parsed(Queue.nullable(), stored.data)?.launch ?? 0;
  },

  /** Every queue as it opens and closes, under a name that stays the same for a run and role. */
  async *watch(
    store: Store,
    run: string | undefined,
    follow: AbortSignal,
  ): AsyncGenerator<[string, Queue | undefined]> {
    const subject = run === undefined ? undefined : subjects.queue(run, "*");
    for await (const message of readStream(store, streams.queues, { subject, follow })) {
      yield [message.subject, parsed(Queue.nullable(), message.data) ?? undefined];
    }
  },
};

export const offers = {
  send: (store: Store, run: string, role: WorkRole, offer: Offer) => send(store, subjects.offer(run, role), offer),

  /** How many are queued and not yet taken. */
  async count(store: Store, run: string, role: WorkRole): Promise<number> {
    const info = await store.manager.consumers.info(streams.offers, consumers.offers(run, role));
    return info.num_pending + info.num_ack_pending;
  },

  /** A function that waits a short while for up to `count` offers of a queue. Undefined if the run was deleted. */
  async taker(
    store: Store,
    { run, role }: Queue,
  ): Promise<((count: number, signal: AbortSignal) => AsyncIterable<Received<Offer>>) | undefined> {
    const consumer = await throughOutage(() =>
      store.jetStream.consumers.get(streams.offers, consumers.offers(run, role)),
    ).catch(orAbsent);
    if (!consumer) return undefined;
    return async function* (count, signal) {
      await store.together();
      for await (const message of pull(store, consumer, count, signal)) {
        const offer = parsed(Offer, message.data);
        if (offer) yield receivedIn(store, offer, message);
        else message.term();
      }
    };
  },
};

/** A claim that cannot be read is declined, so that its worker does not wait for an answer. */
async function commandIn(store: Store, run: string, bytes: Uint8Array): Promise<WorkerCommand | undefined> {
  const value = parsed(z.unknown(), bytes);
  const command = soundReport(value) ?? WorkerCommand.safeParse(value).data;
  if (command) return command;
  const { worker, claim } = ClaimCall.pick({ worker: true, claim: true }).safeParse(value).data ?? {};
  logger.error("a worker's message cannot be read; check that all machines run the same harness2", { run, worker });
  if (worker && claim) await answers.send(store, worker, { type: "declined", claim });
  return undefined;
}

/** Claims and results wait here, on disk, until a coordinator has dealt with them. */
export const inbox = {
  send: (store: Store, run: string, command: WorkerCommand) =>
    send(store, subjects.inbox(run), soundReport(command) ?? command),

  open: (store: Store, run: string) => ensureConsumer(store, streams.inbox, consumers.inbox(run), subjects.inbox(run)),

  /** A message stays with its taker until that is done with it or stops, however long it needs. */
  async *receive(store: Store, run: string, signal: AbortSignal): AsyncGenerator<Received<WorkerCommand>> {
    const consumer = await inbox.open(store, run);
    const inHand = new Map<number, JsMsg>();
    const keepingAlive = setInterval(() => {
      if (!store.nats.isClosed()) for (const message of inHand.values()) message.working();
    }, KEEP_ALIVE_MS);
    try {
      while (!signal.aborted) {
        for await (const message of pull(store, consumer, INBOX_BATCH, signal)) {
          // After a freeze or an outage it comes again all the same.
          if (inHand.has(message.seq)) continue;
          const command = await commandIn(store, run, message.data);
          if (!command) {
            message.term();
            continue;
          }
          inHand.set(message.seq, message);
          const { done, decline } = receivedIn(store, command, message);
          const lettingGo = (settle: () => void) => () => {
            inHand.delete(message.seq);
            settle();
          };
          yield { value: command, done: lettingGo(done), decline: lettingGo(decline) };
        }
      }
    } finally {
      clearInterval(keepingAlive);
    }
  },

  /** Resolves once all that is in the inbox now has been dealt with, by any coordinator. */
  async drained(store: Store, run: string, signal: AbortSignal): Promise<void> {
    const last = (await streamInfo(store, streams.inbox))?.state.last_seq ?? 0;
    while (!signal.aborted) {
      const info = await throughOutage(() => store.manager.consumers.info(streams.inbox, consumers.inbox(run)));
      if (info.num_pending + info.num_ack_pending === 0 || info.ack_floor.stream_seq >= last) return;
      await sleep(DRAIN_POLL_MS);
    }
  },
};

export const answers = {
  send: (store: Store, worker: string, answer: Answer) => send(store, subjects.answer(worker), answer),

  async *receive(store: Store, worker: string, follow: AbortSignal): AsyncGenerator<Answer> {
    for await (const { data } of readStream(store, streams.answers, { subject: subjects.answer(worker), follow })) {
      const answer = parsed(Answer, data);
      if (answer) yield answer;
    }
  },
};

/** Neither sending nor reading waits out an outage: both sides need to know of one. */
export const heartbeats = {
  /** Null says that the worker has left. */
  async send(store: Store, worker: string, heartbeat: Heartbeat | null): Promise<void> {
    await store.jetStream.publish(subjects.heartbeat(worker), encode(heartbeat));
  },

  async latest(store: Store, worker: string): Promise<(Heartbeat & { seq: number }) | undefined> {
    const query = { last_by_subj: subjects.heartbeat(worker) };
    const stored = await store.manager.streams.getMessage(streams.heartbeats, query).catch(orAbsent);
    const heartbeat = stored && parsed(Heartbeat.nullable(), stored.data);
    return heartbeat ? { ...heartbeat, seq: stored.seq } : undefined;
  },

  async sentUnder(store: Store, { worker, claim }: { worker: string; claim: string }): Promise<Sent | undefined> {
    const heartbeat = await heartbeats.latest(store, worker).catch(logFailure("debug", "a heartbeat cannot be read"));
    return new Map(Object.entries(heartbeat?.sent ?? {})).get(claim);
  },
};

/** Removes every trace of a run from the shared streams. */
export async function forgetWork(store: Store, run: string): Promise<void> {
  const consumerApi = store.manager.consumers;
  await queues.close(store, run);
  await Promise.all([
    ...WorkRole.options.map((role) => consumerApi.delete(streams.offers, consumers.offers(run, role)).catch(orAbsent)),
    consumerApi.delete(streams.inbox, consumers.inbox(run)).catch(orAbsent),
    purge(store, streams.inbox, subjects.inbox(run)),
    purge(store, streams.queues, subjects.queue(run, "*")),
  ]);
}
