import type { z } from "zod";
import { decode, encode } from "../../../events/codec.ts";
import type { Digest } from "../../../events/digest.ts";
import { UserError } from "../user-error.ts";

export interface BlobWriter {
  put(bytes: Uint8Array): Promise<Digest>;
  /** Streams the file, whatever its size. */
  putFile(path: string): Promise<{ digest: Digest; size: number }>;
}

/** Content-addressed storage. Every read is checked against its digest. */
export interface BlobReader {
  get(digest: Digest): Promise<Uint8Array>;
  /** For content of any size. */
  read(digest: Digest): AsyncIterable<Uint8Array>;
}

export interface ReadableBlobs extends BlobReader {
  /** Reads a blob whole, past any cache, and says whether it is there and intact. */
  check(digest: Digest): Promise<boolean>;
}

export type Blobs = BlobReader & BlobWriter;
export type CheckedBlobs = ReadableBlobs & BlobWriter;

export class DamagedBlobError extends UserError {
  readonly digest: Digest;

  constructor(digest: Digest) {
    super(`blob ${digest} is missing or damaged; launch the run again to redo the work that made it`);
    this.digest = digest;
  }
}

export function putText(blobs: BlobWriter, text: string): Promise<Digest> {
  return blobs.put(Buffer.from(text));
}

export async function getText(blobs: BlobReader, digest: Digest): Promise<string> {
  return new TextDecoder().decode(await blobs.get(digest));
}

/** Holds no more than the range, and reads no further than its end. */
export async function getRange(blobs: BlobReader, digest: Digest, start: number, end: number): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  let offset = 0;
  for await (const chunk of blobs.read(digest)) {
    if (offset + chunk.length > start) parts.push(chunk.subarray(Math.max(start - offset, 0), end - offset));
    offset += chunk.length;
    if (offset >= end) break;
  }
  return Buffer.concat(parts);
}

export function putValue(blobs: BlobWriter, value: unknown): Promise<Digest> {
  return blobs.put(encode(value));
}

export async function getValue<Value>(blobs: BlobReader, schema: z.ZodType<Value>, digest: Digest): Promise<Value> {
  return decode(schema, await blobs.get(digest));
}
