import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Blobs, BlobWriter } from "../blobs/blobs.ts";
import { readIfSmall, STREAM_FROM_BYTES } from "../blobs/small-files.ts";
import type { Secrets } from "./secrets.ts";

/** Holds back the end of each chunk, since a secret may go on in the next. */
async function* maskedChunks(path: string, secrets: Secrets, onSecret = () => {}): AsyncGenerator<Uint8Array> {
  let held: Uint8Array = new Uint8Array();
  for await (const chunk of createReadStream(path, { highWaterMark: STREAM_FROM_BYTES })) {
    const window = Buffer.concat([held, chunk]);
    const masked = secrets.mask(window);
    if (masked !== window) onSecret();
    const safe = Math.max(masked.length - secrets.longestBytes, 0);
    held = masked.subarray(safe);
    yield masked.subarray(0, safe);
  }
  yield held;
}

async function holdsSecret(path: string, secrets: Secrets): Promise<boolean> {
  let found = false;
  const note = () => {
    found = true;
  };
  for await (const _ of maskedChunks(path, secrets, note)) if (found) break;
  return found;
}

/** A writer through which no secret is stored. */
export function maskedWriter(blobs: BlobWriter, secrets: Secrets): BlobWriter {
  if (secrets.longestBytes === 0) return blobs;
  const put = (bytes: Uint8Array) => blobs.put(secrets.mask(bytes));
  return {
    put,
    async putFile(path) {
      const bytes = readIfSmall(path);
      if (bytes) return { digest: await put(bytes), size: bytes.length };
      if (!(await holdsSecret(path, secrets))) return blobs.putFile(path);
      const folder = await mkdtemp(join(tmpdir(), "harness2-masked-"));
      try {
        await pipeline(maskedChunks(path, secrets), createWriteStream(join(folder, "copy")));
        return await blobs.putFile(join(folder, "copy"));
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },
  };
}

export function maskedBlobs(blobs: Blobs, secrets: Secrets): Blobs {
  if (secrets.longestBytes === 0) return blobs;
  const writer = maskedWriter(blobs, secrets);
  return {
    put: (bytes) => writer.put(bytes),
    putFile: (path) => writer.putFile(path),
    get: (digest) => blobs.get(digest),
    read: (digest) => blobs.read(digest),
  };
}
