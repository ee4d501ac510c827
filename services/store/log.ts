import { setTimeout as sleep } from "node:timers/promises";
import type { StreamInfo } from "nats";
import { ZodError } from "zod";
import { type Digest, digestOfBytes } from "../../events/digest.ts";
import type { LogKind } from "../../events/logs.ts";
import { FormatError, type Head, type LoggedMessage } from "../../events/message.ts";
import { readMessage } from "../decisions/methods.ts";
import { cutAt, messageOfEvent } from "../projections/events.ts";
import { ensureStream, messageAt, purge, type Store, streamInfo } from "./connection.ts";
import { API, explained, isApiError, isPassing, orAbsent, RETRY_DELAY_MS, throughOutage } from "./errors.ts";
import { LOG_STREAM_PREFIX, streams, subjects } from "./names.ts";
import { type ReadOptions, readStream } from "./reading.ts";
import { announceRun } from "./run-notices.ts";

export const MAX_APPEND_TRIES = 200;

export interface LogReading extends Omit<ReadOptions, "subject"> {
  /** One subject only: a task's, or with null the run's own. */
  task?: string | null;
  /** The `seq` of the last event wanted. */
  until?: number;
  /** Passes over a message unread. */
  skip?(seq: number): boolean;
}

export function parseLogged(seq: number, bytes: Uint8Array, log: LogKind = "main"): LoggedMessage {
  try {
    return Object.assign(readMessage(bytes, log), { seq, hash: digestOfBytes(bytes) });
  } catch (error) {
    if (error instanceof FormatError) throw error;
    throw new FormatError(`message ${seq} ${error instanceof ZodError ? "fits no schema" : "cannot be decoded"}`);
  }
}

function notAppended(error: unknown): undefined {
  if (isApiError(error, API.wrongLastSequence) || isPassing(error)) return undefined;
  throw explained(error);
}

/**
 * Appends only if `after` is still the last sequence on the subject. Returns undefined on a conflict or a
 * timeout. Either way the message may have landed, so the caller reads the log and decides again.
 */
async function appendAfter(
  store: Store,
  subject: string,
  bytes: Uint8Array,
  after: number,
): Promise<number | undefined> {
  await store.together();
  try {
    return (await store.jetStream.publish(subject, bytes, { expect: { lastSubjectSequence: after } })).seq;
  } catch (error) {
    // While a leader is being elected the refusal comes at once, and would use up the caller's tries.
    return isPassing(error) ? sleep(RETRY_DELAY_MS, undefined) : notAppended(error);
  }
}

/** What a journal needs of a log. */
export interface EventLog {
  readonly run: string;
  readonly kind: LogKind;
  /** Appends only if the chain still ends at `after`. Undefined means that the caller must read and decide again. */
  append(task: string | null, bytes: Uint8Array, after: number): Promise<number | undefined>;
  read(reading?: LogReading): AsyncIterable<LoggedMessage>;
}

/**
 * One of a run's append-only logs. The main one is a stream with a subject for each task and one for the run.
 * The grades are a single subject, in a stream that all runs share and that workers cannot read.
 */
export class Log implements EventLog {
  readonly run: string;
  readonly kind: LogKind;
  readonly #store: Store;
  readonly #stream: string;

  constructor(store: Store, run: string, kind: LogKind = "main") {
    this.run = run;
    this.kind = kind;
    this.#store = store;
    this.#stream = kind === "main" ? streams.log(run) : streams.grades;
  }

  /** The same run's grade log. */
  grades(): Log {
    return new Log(this.#store, this.run, "grades");
  }

  async create(): Promise<void> {
    const own = { subjects: [subjects.wholeLog(this.run)], metadata: { run: this.run }, deny_purge: true };
    const limits = this.kind === "main" ? own : { subjects: ["h2.grades.>"] };
    await ensureStream(this.#store, { name: this.#stream, deny_delete: true, ...limits });
  }

  /** Of the whole stream: 0 for an empty one, and undefined for none. */
  async lastSeq(): Promise<number | undefined> {
    return (await streamInfo(this.#store, this.#stream))?.state.last_seq;
  }

  append(task: string | null, bytes: Uint8Array, after: number): Promise<number | undefined> {
    return appendAfter(this.#store, this.#subjectOf(task), bytes, after);
  }

  /** The latest message in the run's own chain. */
  async last(): Promise<LoggedMessage | undefined> {
    const stored = await messageAt(this.#store, this.#stream, { last_by_subj: this.#subjectOf(null) });
    return stored && parseLogged(stored.seq, stored.data, this.kind);
  }

  #subjectOf(task: string | null): string {
    return this.kind === "main" ? subjects.log(this.run, task) : subjects.grades(this.run);
  }

  async hashAt(seq: number): Promise<Digest | undefined> {
    const stored = await messageAt(this.#store, this.#stream, { seq });
    return stored && digestOfBytes(stored.data);
  }

  async holds({ seq, hash }: Head): Promise<boolean> {
    return (await this.hashAt(seq)) === hash;
  }

  /** Removes every message, so that the log can be restored from its first. */
  async clear(): Promise<void> {
    if (this.kind === "grades") return deleteGrades(this.#store, this.run);
    await deleteStream(this.#store, this.#stream);
    await this.create();
  }

  /** Every message, undecoded. */
  async *stored({ task, ...options }: LogReading = {}): AsyncGenerator<{ seq: number; data: Uint8Array }> {
    const isShared = this.kind === "grades";
    // The first judging of any run makes that stream.
    if (isShared && (await this.lastSeq()) === undefined) return;
    const subject = task === undefined && !isShared ? undefined : this.#subjectOf(task ?? null);
    yield* readStream(this.#store, this.#stream, { ...options, subject });
  }

  /** Appends the stored messages of another copy, each at its own sequence. False if one did not land there. */
  async restore(messages: { seq: number; data: Uint8Array }[]): Promise<boolean> {
    const landed = messages.map(async ({ seq, data }) => {
      const subject = subjects.log(this.run, parseLogged(seq, data).task);
      const expect = { lastSequence: seq - 1 };
      return (await this.#store.jetStream.publish(subject, data, { expect })).seq === seq;
    });
    return (await Promise.all(landed).catch((error) => [notAppended(error)])).every(Boolean);
  }

  async *read({ skip, until = Number.POSITIVE_INFINITY, ...options }: LogReading = {}): AsyncGenerator<LoggedMessage> {
    for await (const { seq, data } of this.stored(options)) {
      if (seq > messageOfEvent(until)) return;
      if (!skip?.(seq)) yield cutAt(parseLogged(seq, data, this.kind), until);
    }
  }
}

export interface RunListing {
  run: string;
  /** When its log was last written, in ISO form. */
  updated: string;
  bytes: number;
}

function listingOf({ config, state }: StreamInfo, blobBytes: (run: string) => number | undefined) {
  const run = config.metadata?.run;
  if (!config.name.startsWith(LOG_STREAM_PREFIX) || run === undefined || state.messages === 0) return undefined;
  return { run, updated: new Date(state.last_ts).toISOString(), bytes: state.bytes + (blobBytes(run) ?? 0) };
}

/** One run's entry in the list, at a cost that does not depend on the others. */
export async function listRun(store: Store, run: string): Promise<RunListing | undefined> {
  const [log, blobs] = await Promise.all([streamInfo(store, streams.log(run)), streamInfo(store, streams.blobs(run))]);
  return log && listingOf(log, () => blobs?.state.bytes);
}

/** The runs that have been launched, the latest first. */
export async function listRuns(store: Store): Promise<RunListing[]> {
  const infos = await throughOutage(async () => {
    const found = [];
    for await (const info of store.manager.streams.list()) found.push(info);
    return found;
  });
  const bytes = new Map(infos.map(({ config, state }) => [config.name, state.bytes]));
  const runs = infos.flatMap((info) => listingOf(info, (run) => bytes.get(streams.blobs(run))) ?? []);
  return runs.sort((a, b) => b.updated.localeCompare(a.updated));
}

async function deleteStream({ manager }: Store, stream: string): Promise<void> {
  await throughOutage(() => manager.streams.delete(stream)).catch(orAbsent);
}

/** The log goes first: blobs with no log are only waste, while a log with no blobs is a damaged run. @internal */
export async function deleteRunStreams(store: Store, run: string): Promise<void> {
  for (const stream of [streams.log(run), streams.blobs(run)]) await deleteStream(store, stream);
  await deleteGrades(store, run);
  await purge(store, streams.grading, subjects.grading(run, "*"));
  announceRun(store, run);
}

export function deleteGrades(store: Store, run: string): Promise<void> {
  return purge(store, streams.grades, subjects.grades(run));
}
