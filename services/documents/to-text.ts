import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";

const MAX_BYTES_PER_CHAR = 4;

/** `cut` says that the document goes on. A note stands in for a document that has no text to show. */
export type DocumentText = { kind: "text"; text: string; cut: boolean } | { kind: "note"; note: string };

/** The one place where a deliverable becomes text. It never runs the file, and reads no more than it can show. */
export async function toText(
  file: string,
  maxChars: number,
  _options: { redlines?: boolean } = {},
): Promise<DocumentText> {
  const { size } = await stat(file);
  if (size === 0) return { kind: "note", note: "an empty file" };
  const bytes = await buffer(createReadStream(file, { end: (maxChars + 1) * MAX_BYTES_PER_CHAR }));
  if (bytes.includes(0)) return { kind: "note", note: `a binary file of ${size} bytes` };
  const text = new TextDecoder().decode(bytes);
  return { kind: "text", text: text.slice(0, maxChars), cut: text.length > maxChars };
}
