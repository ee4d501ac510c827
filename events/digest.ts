import { createHash } from "node:crypto";
import { z } from "zod";
import { encode } from "./codec.ts";

/** A SHA-256 in hex. It names blobs, calls and log messages. */
export const Digest = z.string().regex(/^[0-9a-f]{64}$/);
export type Digest = z.infer<typeof Digest>;

export function digestOfBytes(bytes: Uint8Array | string): Digest {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Equal values have equal digests, whatever the order of their fields. */
export function digestOf(value: unknown): Digest {
  return digestOfBytes(encode(value));
}
