import { isUtf8 } from "node:buffer";
import type { Files } from "../base/blobs/folder.ts";
import { plain } from "./saved-text.ts";

/** A harness as text, by path and in the order of its paths. */
export type Texts = Map<string, string>;

export function isText(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** Exactly as saved, with any byte-order mark. No file gives the empty text. */
export function savedText(bytes: Uint8Array | undefined): string {
  return bytes ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : "";
}

/** With no byte-order mark, and with "\n" for every line break. */
export function textAt(files: Files, path: string): string {
  return plain(savedText(files.get(path)));
}

/** Binary files are left out. */
export function textsOf(files: Files): Texts {
  const decoder = new TextDecoder();
  const sorted = [...files].sort(([a], [b]) => (a < b ? -1 : 1));
  return new Map(sorted.filter(([, bytes]) => isText(bytes)).map(([path, bytes]) => [path, decoder.decode(bytes)]));
}

export function filesOf(texts: Iterable<[path: string, text: string]>): Files {
  return new Map([...texts].map(([path, text]) => [path, Buffer.from(text)]));
}

export function sameBytes(one: Uint8Array | undefined, other: Uint8Array | undefined): boolean {
  return one && other ? Buffer.compare(one, other) === 0 : one === other;
}

/** The files that were added, changed or removed. Those of `before` come first. */
export function changedPaths(before: Files, after: Files): string[] {
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].filter((path) => !sameBytes(before.get(path), after.get(path)));
}

/** The files of `after` that are new or changed. */
export function changedFiles(before: Files, after: Files): Files {
  return new Map([...after].filter(([path, bytes]) => !sameBytes(before.get(path), bytes)));
}
