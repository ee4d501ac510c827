import { LRUCache } from "lru-cache";
import type { Digest } from "../../events/digest.ts";
import type { BlobReader } from "./blobs.ts";

/** Remembers what is made of a blob, which never changes, for as long as its store is in use. Nobody may change the result. */
export function memoized<Value extends object | string>(
  make: (blobs: BlobReader, digest: Digest) => Promise<Value>,
  { maxSize, sizeOf }: { maxSize: number; sizeOf(value: Value): number },
): (blobs: BlobReader, digest: Digest) => Promise<Value> {
  const memos = new WeakMap<BlobReader, { made: LRUCache<Digest, Value>; making: Map<Digest, Promise<Value>> }>();
  return async (blobs, digest) => {
    const memo = memos.get(blobs) ?? {
      made: new LRUCache<Digest, Value>({ maxSize, sizeCalculation: (value) => sizeOf(value) + 1 }),
      making: new Map(),
    };
    memos.set(blobs, memo);
    const known = memo.made.get(digest) ?? memo.making.get(digest);
    if (known !== undefined) return known;
    const making = make(blobs, digest).finally(() => memo.making.delete(digest));
    memo.making.set(digest, making);
    memo.made.set(digest, await making);
    return making;
  };
}
