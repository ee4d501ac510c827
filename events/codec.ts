import { Decoder, Encoder } from "@msgpack/msgpack";
import type { z } from "zod";

const encoder = new Encoder({ sortKeys: true, ignoreUndefined: true });
const decoder = new Decoder();

/** MessagePack with sorted fields, so that one value has one encoding. */
export function encode(value: unknown): Uint8Array {
  return encoder.encode(value);
}

export function decode<Value>(schema: z.ZodType<Value>, bytes: Uint8Array): Value {
  return schema.parse(decoder.decode(bytes));
}
