// Stored files, a page at a time. Whatever a file holds, it leaves here as plain text.
import type { Digest } from "../../events/digest.ts";
import { type BlobReader, type Blobs, getRange } from "../base/blobs/blobs.ts";
import { getFiles, getManifest } from "../base/blobs/folder.ts";
import { decodeText } from "../base/parsing/decode-text.ts";
import { type Converted, convertApart } from "../documents/convert-apart.ts";
import { type Format, formatOf, HEAD_BYTES, imageTypeOf, needsConverter } from "../documents/format.ts";
import { MAX_DOCUMENT_BYTES, MEBIBYTE } from "../documents/limits.ts";
import { isUtf16 } from "../documents/plain-text.ts";
import { diffHarness } from "../harness/diff.ts";
import { pageOf, placeOf } from "./paging.ts";

const FILES_PER_PAGE = 50;
const DIFF_LINES_PER_PAGE = 1_000;
const TEXT_PAGE_BYTES = 64 * 1024;
const MAX_WHOLE_BYTES = 8 * MEBIBYTE;
const MAX_CONTINUATION_BYTES = 3;

export interface TextPage {
  text: string;
  /** Says why there is no text, or that it is a document's and not the file's own bytes. */
  note?: string;
  more: boolean;
}

/** The first place from `index` on at which a UTF-8 character begins. */
function characterAt(bytes: Buffer, index: number): number {
  let place = index;
  while (place < index + MAX_CONTINUATION_BYTES && ((bytes[place] ?? 0) & 0xc0) === 0x80) place++;
  return place;
}

async function plainPage(blobs: BlobReader, digest: Digest, head: Buffer, page: number): Promise<TextPage> {
  const start = (page - 1) * TEXT_PAGE_BYTES;
  const bytes = await getRange(blobs, digest, start, start + TEXT_PAGE_BYTES + MAX_CONTINUATION_BYTES + 1);
  const isWide = isUtf16(head);
  const end = isWide ? TEXT_PAGE_BYTES : characterAt(bytes, TEXT_PAGE_BYTES);
  const own = bytes.subarray(isWide || page === 1 ? 0 : characterAt(bytes, 0), end);
  const text = decodeText(isWide && page > 1 ? Buffer.concat([head.subarray(0, 2), own]) : own, { isPart: isWide });
  if (text === undefined)
    return { text: "", note: "This is not text, or its encoding is not UTF-8. Download it to open it.", more: false };
  return { text, more: bytes.length > end };
}

/** A document as the text that agents get. */
export async function documentText(blobs: BlobReader, digest: Digest, format: Format): Promise<Converted> {
  const bytes = await getRange(blobs, digest, 0, MAX_DOCUMENT_BYTES + 1);
  if (bytes.length > MAX_DOCUMENT_BYTES) return { kind: "note", note: "it is too large to convert" };
  return convertApart(async () => bytes, format, true);
}

/** All that a file says. Undefined if it is no text, or too long to hold at once. */
export async function wholeText(blobs: BlobReader, digest: Digest, name: string): Promise<string | undefined> {
  const bytes = await getRange(blobs, digest, 0, MAX_WHOLE_BYTES + 1);
  const format = formatOf(name, bytes);
  if (!needsConverter(format)) return bytes.length > MAX_WHOLE_BYTES ? undefined : decodeText(bytes);
  const converted = await documentText(blobs, digest, format);
  return converted.kind === "text" ? converted.text : undefined;
}

export async function text(blobs: BlobReader, digest: Digest, page: number, name = ""): Promise<TextPage> {
  const head = await getRange(blobs, digest, 0, HEAD_BYTES);
  const format = formatOf(name, head);
  if (!format || !needsConverter(format)) return plainPage(blobs, digest, head, page);
  const converted = await documentText(blobs, digest, format);
  if (converted.kind === "note") return { text: "", note: `Not shown as text: ${converted.note}.`, more: false };
  const { start, end, total } = placeOf(converted.text.length, page, TEXT_PAGE_BYTES);
  return { text: converted.text.slice(start, end), note: `The text of this ${format} file.`, more: end < total };
}

export async function folder(blobs: BlobReader, digest: Digest, page: number) {
  return pageOf(await getManifest(blobs, digest), page, FILES_PER_PAGE);
}

/** Two folders' files, matched by path. */
export async function pairs(blobs: BlobReader, left: Digest | undefined, right: Digest | undefined, page: number) {
  const byPath = async (folder?: Digest) =>
    new Map((folder ? await getManifest(blobs, folder) : []).map((file) => [file.path, file]));
  const [lefts, rights] = await Promise.all([byPath(left), byPath(right)]);
  const all = [...new Set([...lefts.keys(), ...rights.keys()])]
    .sort()
    .map((path) => ({ path, left: lefts.get(path), right: rights.get(path) }));
  const isSame = (pair: (typeof all)[number]) => Number(pair.left?.digest === pair.right?.digest);
  all.sort((a, b) => isSame(a) - isSame(b));
  const { items, ...place } = pageOf(all, page, FILES_PER_PAGE);
  const compared = items.map(async (pair) => {
    const head = pair.left && pair.right && !isSame(pair) && (await getRange(blobs, pair.left.digest, 0, HEAD_BYTES));
    return { ...pair, hasLines: Boolean(head && !imageTypeOf(head)) };
  });
  return { ...place, items: await Promise.all(compared), same: all.filter(isSame).length };
}

export async function diff(blobs: Blobs, before: Digest, after: Digest, page: number) {
  const [oldFiles, newFiles] = await Promise.all([getFiles(blobs, before), getFiles(blobs, after)]);
  const lines = diffHarness(oldFiles, newFiles, { before: "a", after: "b" }).split("\n").slice(0, -1);
  return pageOf(lines, page, DIFF_LINES_PER_PAGE);
}
