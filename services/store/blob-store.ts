import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { LRUCache } from "lru-cache";
import { DiscardPolicy, headers, type MsgHdrs } from "nats";
import { z } from "zod";
import { decode, encode } from "../../events/codec.ts";
import { Digest, digestOfBytes } from "../../events/digest.ts";
import { type CheckedBlobs, DamagedBlobError } from "../base/blobs/blobs.ts";
import { readIfSmall } from "../base/blobs/small-files.ts";
import { logFailure } from "../base/logger.ts";
import { ensureStream, messageAt, purge, type Store } from "./connection.ts";
import { API, isApiError, throughOutage } from "./errors.ts";
import { streams, subjects } from "./names.ts";

/** Below the 1 MiB that a server takes by default. */
const CHUNK_BYTES = 512 * 1024;
const CACHE_BYTES = 32 * 1024 * 1024;
const CACHE_ENTRY_OVERHEAD_BYTES = 512;
const MAX_CHECKS_KEPT = 20_000;
const CHECK_HOLDS_MS = 60_000;
const DIRECT_GET_TIMEOUT_MS = 5_000;
/** Marks a message that lists the chunks of a large blob. */
const CHUNKED = "Harness2-Chunked";
const Chunks = z.array(Digest);

interface Stored {
  data: Uint8Array;
  chunked: boolean;
}

function* chunksOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}

/**
 * One run's blobs, each on a subject that takes one message, ever: whoever can only publish cannot replace one.
 * With `mends`, damage that a check or a write finds is cleared away, so that the blob can be stored again.
 * With `grading` it is the run's grading material, which a worker's credentials do not reach.
 */
export class BlobStore implements CheckedBlobs {
  readonly #store: Store;
  readonly #stream: string;
  readonly #subjects: string;
  readonly #subjectOf: (digest: Digest) => string;
  readonly #mends: boolean;
  readonly #cache = new LRUCache<Digest, Uint8Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (bytes) => bytes.length + CACHE_ENTRY_OVERHEAD_BYTES,
  });
  /** Blobs lately found intact. A launch checks each twice within moments: to plan, and to take up its task. */
  readonly #checked = new LRUCache<Digest, true>({
    maxSize: MAX_CHECKS_KEPT,
    sizeCalculation: () => 1,
    ttl: CHECK_HOLDS_MS,
  });

  constructor(store: Store, run: string, { mends = false, grading = false } = {}) {
    this.#store = store;
    this.#stream = grading ? streams.grading : streams.blobs(run);
    this.#subjects = grading ? "h2.grading.*.*" : subjects.blob(run, "*");
    this.#subjectOf = (digest) => (grading ? subjects.grading : subjects.blob)(run, digest);
    this.#mends = mends;
  }

  async create(): Promise<void> {
    await ensureStream(this.#store, {
      name: this.#stream,
      subjects: [this.#subjects],
      max_msgs_per_subject: 1,
      discard: DiscardPolicy.New,
      discard_new_per_subject: true,
      allow_direct: true,
    });
  }

  async put(bytes: Uint8Array): Promise<Digest> {
    if (bytes.length > CHUNK_BYTES) return (await this.putStream(chunksOf(bytes))).digest;
    const digest = digestOfBytes(bytes);
    if (!this.#cache.has(digest)) await this.#write(digest, bytes);
    this.#remember(digest, bytes);
    return digest;
  }

  async putFile(path: string): Promise<{ digest: Digest; size: number }> {
    const bytes = readIfSmall(path);
    if (!bytes) return this.putStream(createReadStream(path, { highWaterMark: CHUNK_BYTES }));
    return { digest: await this.put(bytes), size: bytes.length };
  }

  async putStream(source: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<{ digest: Digest; size: number }> {
    const hash = createHash("sha256");
    const chunks: Digest[] = [];
    let size = 0;
    for await (const chunk of source) {
      const digest = digestOfBytes(chunk);
      await this.#write(digest, chunk);
      chunks.push(digest);
      hash.update(chunk);
      size += chunk.length;
    }
    const digest = hash.digest("hex");
    const marked = headers();
    marked.set(CHUNKED, "1");
    if (chunks.length !== 1) await this.#write(digest, encode(chunks), marked);
    return { digest, size };
  }

  async get(digest: Digest): Promise<Uint8Array> {
    const cached = this.#cache.get(digest);
    if (cached) return cached;
    const parts: Uint8Array[] = [];
    for await (const part of this.#readStored(digest)) parts.push(part);
    return parts.length === 1 ? (parts[0] as Uint8Array) : Buffer.concat(parts);
  }

  async *read(digest: Digest): AsyncGenerator<Uint8Array> {
    const cached = this.#cache.get(digest);
    if (cached) yield cached;
    else yield* this.#readStored(digest);
  }

  async check(digest: Digest): Promise<boolean> {
    if (this.#checked.has(digest)) return true;
    try {
      for await (const _ of this.#readStored(digest));
      this.#checked.set(digest, true);
      return true;
    } catch (error) {
      if (!(error instanceof DamagedBlobError)) throw error;
      for (const damaged of new Set([error.digest, digest])) await this.#discard(damaged);
      return false;
    }
  }

  async *#readStored(digest: Digest): AsyncGenerator<Uint8Array> {
    const stored = await this.#fetch(digest);
    if (!stored?.chunked) {
      yield this.#remember(digest, verified(digest, stored));
      return;
    }
    const hash = createHash("sha256");
    for (const chunk of chunksListedIn(digest, stored)) {
      const bytes = verified(chunk, await this.#fetch(chunk));
      hash.update(bytes);
      yield bytes;
    }
    if (hash.digest("hex") !== digest) throw new DamagedBlobError(digest);
  }

  /** Keeps a copy, since `bytes` may be a view that holds a far larger network buffer alive. */
  #remember(digest: Digest, bytes: Uint8Array): Uint8Array {
    const copy = new Uint8Array(bytes);
    this.#cache.set(digest, copy);
    return copy;
  }

  /** Any replica answers a direct get, which is quick. Only the leader's word proves that a blob is absent. */
  async #fetch(digest: Digest): Promise<Stored | undefined> {
    const [stream, subject] = [this.#stream, this.#subjectOf(digest)];
    await this.#store.together();
    const direct = await this.#store.nats
      .request(`$JS.API.DIRECT.GET.${stream}.${subject}`, undefined, { timeout: DIRECT_GET_TIMEOUT_MS })
      .catch(logFailure("debug", "no replica answered for a blob; asking the leader", { digest }));
    if (direct?.headers && !direct.headers.hasError) return { data: direct.data, chunked: direct.headers.has(CHUNKED) };
    const stored = await messageAt(this.#store, stream, { last_by_subj: subject });
    return stored && { data: stored.data, chunked: stored.header.has(CHUNKED) };
  }

  async #write(digest: Digest, bytes: Uint8Array, marks?: MsgHdrs): Promise<void> {
    await this.#store.together();
    try {
      await throughOutage(() => this.#store.jetStream.publish(this.#subjectOf(digest), bytes, { headers: marks }));
    } catch (error) {
      const exists =
        isApiError(error, API.storeFailed) && error.api_error?.description.includes("maximum messages per subject");
      if (!exists) throw error;
      if (this.#mends && !(await this.check(digest))) await this.#write(digest, bytes, marks);
    }
  }

  async #discard(digest: Digest): Promise<void> {
    this.#cache.delete(digest);
    if (this.#mends) await purge(this.#store, this.#stream, this.#subjectOf(digest));
  }
}

function verified(digest: Digest, stored: Stored | undefined): Uint8Array {
  if (!stored || digestOfBytes(stored.data) !== digest) throw new DamagedBlobError(digest);
  return stored.data;
}

function chunksListedIn(digest: Digest, { data }: Stored): Digest[] {
  try {
    return decode(Chunks, data);
  } catch {
    throw new DamagedBlobError(digest);
  }
}
