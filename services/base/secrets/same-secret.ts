import { timingSafeEqual } from "node:crypto";
import { digestOfBytes } from "../../../events/digest.ts";

/** It compares digests, so that the time it takes tells nothing of the secret, not even its length. */
export function isSameSecret(given: string, secret: string): boolean {
  return timingSafeEqual(Buffer.from(digestOfBytes(given)), Buffer.from(digestOfBytes(secret)));
}
