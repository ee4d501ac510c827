import { readFile } from "node:fs/promises";
import { type Digest, digestOfBytes } from "../../events/digest.ts";
import { type Blobs, DamagedBlobError } from "../../services/blobs/blobs.ts";

const CHUNK_BYTES = 64 * 1024;

/** Blobs held in memory. Delete or overwrite an entry of `stored` to damage one. */
export class MemoryBlobs implements Blobs {
  readonly stored = new Map<Digest, Uint8Array>();

  async put(bytes: Uint8Array): Promise<Digest> {
    const digest = digestOfBytes(bytes);
    this.stored.set(digest, Buffer.from(bytes));
    return digest;
  }

  async putFile(path: string): Promise<{ digest: Digest; size: number }> {
    const bytes = await readFile(path);
    return { digest: await this.put(bytes), size: bytes.length };
  }

  async get(digest: Digest): Promise<Uint8Array> {
    const bytes = this.stored.get(digest);
    if (!bytes || digestOfBytes(bytes) !== digest) throw new DamagedBlobError(digest);
    return bytes;
  }

  async *read(digest: Digest): AsyncIterable<Uint8Array> {
    const bytes = await this.get(digest);
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
  }
}

export function memoryBlobs(): MemoryBlobs {
  return new MemoryBlobs();
}
