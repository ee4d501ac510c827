import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { decodeText } from "../base/parsing/decode-text.ts";
import { startOf } from "../base/wording.ts";
import { formatOf, HEAD_BYTES } from "./format.ts";
import { MAX_DOCUMENT_BYTES, MEBIBYTE } from "./limits.ts";
import { whyNotText } from "./plain-text.ts";

const MAX_BYTES_PER_CHAR = 4;

/** `cut` says that the document goes on. A note stands in for a document that has no text to show. */
export type DocumentText =
  { kind: "text"; text: string; cut: boolean } | { kind: "note"; note: string; timedOut?: boolean };

export interface TextOptions {
  /** Marks a Word file's tracked changes, which are otherwise accepted. */
  redlines?: boolean;
}

/** The one place where a file becomes text. It never runs the file, and throws only for a fault that is not in its content. */
export async function toText(file: string, maxChars: number, options: TextOptions = {}): Promise<DocumentText> {
  // Opening a FIFO would otherwise wait for a writer.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK);
  return openFileToText(handle, file, maxChars, options).finally(() => handle.close());
}

/** For a caller with rules of its own about what may be opened. */
export async function openFileToText(
  file: FileHandle,
  name: string,
  maxChars: number,
  options: TextOptions,
): Promise<DocumentText> {
  const whole = await read(file, name, maxChars, options);
  if (whole.kind === "note" || whole.text.length <= maxChars) return whole;
  return { kind: "text", text: startOf(whole.text, maxChars), cut: true };
}

export async function headOf(file: FileHandle): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
  return buffer.subarray(0, bytesRead);
}

async function read(file: FileHandle, name: string, maxChars: number, options: TextOptions): Promise<DocumentText> {
  const stats = await file.stat();
  const { size } = stats;
  if (!stats.isFile()) return { kind: "note", note: stats.isDirectory() ? "a folder" : "not a regular file" };
  if (size === 0) return { kind: "note", note: "an empty file" };
  const firstBytes = (count: number) =>
    buffer(file.createReadStream({ start: 0, end: Math.min(count, size) - 1, autoClose: false }));
  const format = formatOf(name, await headOf(file));
  if (!format) {
    const bytes = await firstBytes((maxChars + 2) * MAX_BYTES_PER_CHAR);
    const cut = bytes.length < size;
    const text = decodeText(bytes, { isPart: cut });
    return text === undefined ? { kind: "note", note: whyNotText(bytes, size) } : { kind: "text", text, cut };
  }
  if (size > MAX_DOCUMENT_BYTES) {
    return {
      kind: "note",
      note: `a document of ${size} bytes, past the limit of ${MAX_DOCUMENT_BYTES / MEBIBYTE} MiB`,
    };
  }
  const { convertApart } = await import("./convert-apart.ts");
  return convertApart(() => firstBytes(size), format, options.redlines ?? false);
}
