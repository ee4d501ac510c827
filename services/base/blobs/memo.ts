import { LRUCache } from "lru-cache";
import type { Digest } from "../../../events/digest.ts";
import type { BlobReader } from "./blobs.ts";

/** Caches a value derived from a blob, for each store. Callers share the value, so none may change it. */
export function memoized<Value extends object>(
  make: (blobs: BlobReader, digest: Digest) => Promise<Value>,
  { maxSize, sizeOf }: { maxSize: number; sizeOf(value: Value): number },
): (blobs: BlobReader, digest: Digest) => Promise<Value> {
  const memos = new WeakMap<BlobReader, LRUCache<Digest, Value>>();
  // The latest value is kept however large it is.
  const sizeCalculation = (value: Value) => Math.min(sizeOf(value) + 1, maxSize);
  return (blobs, digest) => {
    const memo =
      memos.get(blobs) ??
      new LRUCache<Digest, Value>({
        maxSize,
        sizeCalculation,
        ignoreFetchAbort: true,
        fetchMethod: (key) => make(blobs, key),
      });
    memos.set(blobs, memo);
    return memo.forceFetch(digest);
  };
}
