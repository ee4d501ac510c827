import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { z } from "zod";
import type { Format } from "./format.ts";
import { conversionMemory } from "./memory.ts";
import { Note, runConverter } from "./run-converter.ts";

const MAX_CONVERSIONS_AT_ONCE = 4;
const BYTES_PER_CHAR_IN_MEMORY = 2;
/** A mail may have a Word file attached. */
const MAY_TRACK_CHANGES: Format[] = ["docx", "eml"];

export const Converted = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), text: z.string(), cut: z.boolean() }),
  Note,
]);
export type Converted = z.infer<typeof Converted>;

const Extracted = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("images"), base64: z.array(z.string()) }),
  Note,
]);
export type Extracted = z.infer<typeof Extracted>;

const inTurn = pLimit(Math.min(availableParallelism(), MAX_CONVERSIONS_AT_ONCE));
const texts = conversionMemory<Converted>(
  (result) => BYTES_PER_CHAR_IN_MEMORY * (result.kind === "text" ? result.text : result.note).length,
);
const images = conversionMemory<Extracted>((result) =>
  (result.kind === "images" ? result.base64 : [result.note]).reduce((bytes, { length }) => bytes + length, 0),
);

/** The bytes are loaded only when their turn comes, so a queue of documents holds no memory. */
export function convertApart(load: () => Promise<Buffer>, format: Format, redlines: boolean): Promise<Converted> {
  const job = { want: "text", format, redlines: redlines && MAY_TRACK_CHANGES.includes(format) } as const;
  return inTurn(async () => {
    const bytes = await load();
    return texts(bytes, `${format} ${job.redlines}`, () => runConverter(Converted, bytes, job));
  });
}

export function extractApart(load: () => Promise<Buffer>, format: Format): Promise<Extracted> {
  return inTurn(async () => {
    const bytes = await load();
    return images(bytes, format, () => runConverter(Extracted, bytes, { want: "images", format, redlines: false }));
  });
}
