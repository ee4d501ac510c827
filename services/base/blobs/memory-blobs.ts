import { readFile } from "node:fs/promises";
import { type Digest, digestOfBytes } from "../../../events/digest.ts";
import { type CheckedBlobs, DamagedBlobError } from "./blobs.ts";

/** Blobs for work that is not part of any run, and so needs no server. */
export class MemoryBlobs implements CheckedBlobs {
  readonly stored = new Map<Digest, Uint8Array>();

  async put(bytes: Uint8Array): Promise<Digest> {
    const digest = digestOfBytes(bytes);
    this.stored.set(digest, new Uint8Array(bytes));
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

  async *read(digest: Digest): AsyncGenerator<Uint8Array> {
    yield await this.get(digest);
  }

  async check(digest: Digest): Promise<boolean> {
    const bytes = this.stored.get(digest);
    return bytes !== undefined && digestOfBytes(bytes) === digest;
  }
}
