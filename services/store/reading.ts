import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, type Consumer, DeliverPolicy, type JsMsg, nanos } from "nats";
import { logFailure } from "../base/logger.ts";
import type { Store } from "./connection.ts";
import { isForbidden, isPassing, orAbsent, RETRY_DELAY_MS, throughOutage } from "./errors.ts";

/** How long a pull waits. One that was lost in a restart or a failover is noticed after this long. */
const PULL_MS = 2_000;
const READ_BATCH = 256;
const READER_IDLE_MS = 30_000;

/** One pull request. It ends early when aborted, and quietly when the server is in trouble. @internal */
export async function* pull(
  store: Store,
  consumer: Consumer,
  count: number,
  signal?: AbortSignal,
): AsyncGenerator<JsMsg> {
  if (signal?.aborted) return;
  const batch = await consumer.fetch({ max_messages: count, expires: PULL_MS });
  const stop = () => batch.stop();
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  try {
    yield* batch;
  } catch (error) {
    if (store.nats.isClosed() || isForbidden(error)) throw error;
    logFailure("debug", "a pull failed, and will be tried again")(error);
    await sleep(RETRY_DELAY_MS);
  } finally {
    signal?.removeEventListener("abort", stop);
    stop();
  }
}

export interface ReadOptions {
  subject?: string;
  /** The first sequence wanted. */
  from?: number;
  /** With a signal, reading waits for new messages until it aborts. Without, it ends with what was there. */
  follow?: AbortSignal;
}

async function isInStep(consumer: Consumer, received: number): Promise<{ pending: number } | undefined> {
  const info = await consumer.info().catch((error: unknown) => (isPassing(error) ? undefined : orAbsent(error)));
  return info?.delivered.consumer_seq === received ? { pending: info.num_pending } : undefined;
}

/**
 * A stream in order, with no gap or repeat. When its consumer misses a message, a new one starts from there.
 *
 * The client's ordered consumer does not serve here. It cannot end at what was there when the read began. When the
 * server refuses to create it, it retries for minutes and cannot be aborted. And by default it creates itself by name, on
 * a subject that the permissions already issued to workers and judges do not allow.
 * @internal
 */
export async function* readStream(store: Store, stream: string, options: ReadOptions = {}): AsyncGenerator<JsMsg> {
  const { subject, follow } = options;
  let next = options.from ?? 1;
  while (!follow?.aborted) {
    const info = await throughOutage(() =>
      store.manager.consumers.add(stream, {
        filter_subject: subject,
        deliver_policy: DeliverPolicy.StartSequence,
        opt_start_seq: next,
        ack_policy: AckPolicy.None,
        inactive_threshold: nanos(READER_IDLE_MS),
        mem_storage: true,
        num_replicas: 1,
      }),
    );
    const consumer = store.jetStream.consumers.getPullConsumerFor(info);
    let received = 0;
    let pending = info.num_pending;
    try {
      reading: while (follow ? !follow.aborted : pending > 0) {
        const wanted = received + (follow ? READ_BATCH : Math.min(pending, READ_BATCH));
        for await (const message of pull(store, consumer, wanted - received, follow)) {
          if (message.info.deliverySequence !== ++received) break reading;
          pending--;
          next = message.seq + 1;
          yield message;
        }
        if (received === wanted || follow?.aborted) continue;
        const inStep = await isInStep(consumer, received);
        if (!inStep) break;
        pending = Math.min(pending, inStep.pending);
      }
      if (!follow && pending <= 0) return;
    } finally {
      // The server removes an idle reader anyway.
      consumer.delete().catch(logFailure("debug", "cannot remove a reader", { stream }));
    }
  }
}
