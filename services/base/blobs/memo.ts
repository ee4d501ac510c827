import { LRUCache } from "lru-cache";
import type { Digest } from "../../../events/digest.ts";
import type { BlobReader } from "./blobs.ts";

/** Remembers what is made of a blob, which never changes, for as long as its store is in use. Nobody may change the result. */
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
