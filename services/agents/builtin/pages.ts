import type { FileHandle } from "node:fs/promises";

const PAGE_BYTES = 40_000;
/** How far a page runs on to finish its last line. */
const OVERRUN_BYTES = 2_000;
const NEWLINE = 0x0a;

export function pageCount(size: number): number {
  return Math.max(1, Math.ceil((size - OVERRUN_BYTES) / PAGE_BYTES));
}

/** Any page costs one read, whatever the size of the file. Undefined when the bytes are not text. */
export async function readPage(file: FileHandle, size: number, page: number): Promise<string | undefined> {
  const span = Buffer.alloc(PAGE_BYTES + OVERRUN_BYTES);
  const { bytesRead } = await file.read(span, 0, span.length, (page - 1) * PAGE_BYTES);
  const bytes = span.subarray(0, bytesRead);
  if (bytes.includes(0)) return undefined;
  const start = page === 1 ? 0 : breakAfter(bytes, 0);
  const end = page === pageCount(size) ? bytesRead : breakAfter(bytes, PAGE_BYTES);
  return new TextDecoder().decode(bytes.subarray(start, end));
}

/** After the next newline if one is near, or else before the next character. */
function breakAfter(bytes: Buffer, offset: number): number {
  const near = bytes.subarray(offset, offset + OVERRUN_BYTES);
  const startsCharacter = (byte: number) => (byte & 0xc0) !== 0x80;
  return offset + (near.indexOf(NEWLINE) + 1 || Math.max(0, near.findIndex(startsCharacter)));
}
