import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Digest, digestOfBytes } from "../../../events/digest.ts";
import { ifMissing } from "../failures.ts";
import { DamagedBlobError, type ReadableBlobs } from "./blobs.ts";
import { digestOfFile } from "./digests.ts";

/** Blobs as the files of a folder, each named by its digest. */
export class FolderBlobs implements ReadableBlobs {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  pathOf(digest: Digest): string {
    return join(this.#directory, digest);
  }

  async get(digest: Digest): Promise<Uint8Array> {
    const bytes = await readFile(this.pathOf(digest)).catch(ifMissing);
    if (!bytes || digestOfBytes(bytes) !== digest) throw new DamagedBlobError(digest);
    return bytes;
  }

  async *read(digest: Digest): AsyncGenerator<Uint8Array> {
    if (!(await this.check(digest))) throw new DamagedBlobError(digest);
    yield* createReadStream(this.pathOf(digest));
  }

  async check(digest: Digest): Promise<boolean> {
    return (await digestOfFile(this.pathOf(digest)).catch(ifMissing))?.digest === digest;
  }
}
