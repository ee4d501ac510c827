import { createHash } from "node:crypto";
import { type Digest, digestOfBytes } from "../../../events/digest.ts";
import type { BlobWriter } from "./blobs.ts";
import { chunksOfFile } from "./small-files.ts";

export async function digestOfFile(path: string): Promise<{ digest: Digest; size: number }> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of chunksOfFile(path)) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { digest: hash.digest("hex"), size };
}

/** Gives the digests that storing would give, and stores nothing. */
export const digestsOnly: BlobWriter = { put: async (bytes) => digestOfBytes(bytes), putFile: digestOfFile };
