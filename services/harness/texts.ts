import type { Files } from "../base/blobs/folder.ts";

/** A harness as text, by path and in the order of its paths. */
export type Texts = Map<string, string>;

export function textsOf(files: Files): Texts {
  const decoder = new TextDecoder();
  return new Map([...files.keys()].sort().map((path) => [path, decoder.decode(files.get(path))]));
}

export function filesOf(texts: Iterable<[path: string, text: string]>): Files {
  return new Map([...texts].map(([path, text]) => [path, Buffer.from(text)]));
}
