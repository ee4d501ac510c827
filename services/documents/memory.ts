import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MEBIBYTE } from "./limits.ts";

export const MAX_REMEMBERED_BYTES = 64 * MEBIBYTE;
/**
 * A timeout is cached so that a rubric's criteria do not each wait it out, but briefly, since a busy machine may have
 * caused it.
 */
export const TIMEOUT_REMEMBERED_SECONDS = 60;
/** For the key and the cache's own bookkeeping. */
const BYTES_PER_ENTRY = 512;

/**
 * Every call of a task reads the same inputs, and every criterion the same work. So a result is kept by the
 * document's content and by `how` it is read, and callers that come together share one conversion.
 */
export function conversionMemory<Result extends object>(
  bytesOf: (result: Result) => number,
  clock: { now(): number } = performance,
): (bytes: Buffer, how: string, convert: () => Promise<Result>) => Promise<Result> {
  const results = new LRUCache<string, Result, () => Promise<Result>>({
    maxSize: MAX_REMEMBERED_BYTES,
    sizeCalculation: (result) => bytesOf(result) + BYTES_PER_ENTRY,
    perf: clock,
    ttlResolution: 0,
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { context: convert, options }) {
      const result = await convert();
      if ("timedOut" in result) options.ttl = TIMEOUT_REMEMBERED_SECONDS * 1000;
      return result;
    },
  });
  return (bytes, how, convert) =>
    results.forceFetch(`${how} ${createHash("sha256").update(bytes).digest("hex")}`, { context: convert });
}
