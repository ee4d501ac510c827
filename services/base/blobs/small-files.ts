// A small file is read or written in one blocking call, since the trips to the thread pool would cost more than the
// work.
import { createReadStream, readFileSync, statSync } from "node:fs";

/** From this size on a file is streamed, so that it neither blocks nor fills memory. */
export const STREAM_FROM_BYTES = 256 * 1024;

/** Undefined for a file that is to be streamed. */
export function readIfSmall(path: string): Buffer | undefined {
  return statSync(path).size < STREAM_FROM_BYTES ? readFileSync(path) : undefined;
}

export function chunksOfFile(path: string): Iterable<Buffer> | AsyncIterable<Buffer> {
  const bytes = readIfSmall(path);
  return bytes ? [bytes] : createReadStream(path);
}
