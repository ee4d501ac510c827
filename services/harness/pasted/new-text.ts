import type { Files } from "../../base/blobs/folder.ts";
import { plain } from "../saved-text.ts";
import { changedFiles, textsOf } from "../texts.ts";

export interface NewText {
  path: string;
  /** The start had no such file, so its name is new too. */
  isAdded: boolean;
  /** The lines that the file did not have. */
  text: string;
}

export function newTextOf(start: Files, edit: Files): NewText[] {
  const changed = changedFiles(start, edit);
  const before = textsOf(new Map([...start].filter(([path]) => changed.has(path))));
  const linesIn = (text = "") => plain(text).split("\n");
  return [...textsOf(changed)].map(([path, text]) => {
    const old = new Set(linesIn(before.get(path)).map((line) => line.trim()));
    const lines = linesIn(text).filter((line) => !old.has(line.trim()));
    return { path, isAdded: !start.has(path), text: lines.join("\n") };
  });
}
