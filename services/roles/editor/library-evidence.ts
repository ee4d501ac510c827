import type { Digest } from "../../../events/digest.ts";
import { Library, LibraryEntry } from "../../../events/refine/library.ts";
import { type BlobReader, getValue } from "../../base/blobs/blobs.ts";
import type { FileTree } from "../../base/blobs/file-tree.ts";
import { getFiles } from "../../base/blobs/folder.ts";
import { memoized } from "../../base/blobs/memo.ts";
import { mapAtMost } from "../../base/concurrency.ts";
import { oneLine } from "../../base/wording.ts";
import { textsOf } from "../../harness/texts.ts";
import { entryFolders, renderEntry } from "../evidence/library-folder.ts";
import { indexItem, indexPages } from "../evidence/library-index.ts";

/** Older entries go into volumes, so that the files of a call do not grow in number with the library. */
export const NEWEST_AS_FOLDERS = 12;
const ENTRIES_PER_VOLUME = 32;
const ENTRIES_AT_ONCE = 8;
const REMEMBERED_CHARS = 16_000_000;

/** An entry with its whole harness as one text. Files are fenced and not indented, so that they can be copied as they are. */
const packedEntry = memoized(
  async (blobs, digest) => {
    const entry = await getValue(blobs, LibraryEntry, digest);
    const files = [...textsOf(await getFiles(blobs, entry.harness))].map(([path, text]) => {
      const fence = "`".repeat(
        (text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2) + 1,
      );
      return `## harness/${oneLine(path)}\n\n${fence}\n${text.replace(/\n$/, "")}\n${fence}\n`;
    });
    const text = `${[renderEntry(entry), ...files].join("\n")}\n`;
    return { text, lines: text.split("\n").length - 1, item: indexItem(entry) };
  },
  { maxSize: REMEMBERED_CHARS, sizeOf: ({ text }) => text.length },
);

async function layOut(blobs: BlobReader, digest: Digest): Promise<{ tree: FileTree; lessons: number }> {
  const library = await getValue(blobs, Library, digest);
  const older = await mapAtMost(ENTRIES_AT_ONCE, library.slice(0, -NEWEST_AS_FOLDERS), ({ entry }) =>
    packedEntry(blobs, entry),
  );
  const { tree, items: newest } = await entryFolders(blobs, library.slice(-NEWEST_AS_FOLDERS));
  const items: string[] = [];
  for (let first = 0; first < older.length; first += ENTRIES_PER_VOLUME) {
    const path = `older-${first / ENTRIES_PER_VOLUME + 1}.md`;
    const entries = older.slice(first, first + ENTRIES_PER_VOLUME);
    let line = 0;
    for (const { lines, item } of entries) {
      items.push(item(`- Lesson and adopted harness: [${path}](${path}), lines ${line + 1} to ${line + lines}`));
      line += lines;
    }
    tree.set(path, { text: entries.map(({ text }) => text).join("") });
  }
  return { tree: new Map([...tree, ...indexPages([...items, ...newest])]), lessons: library.length };
}

/** A library as an improver is shown it. All the stages of a task share one. */
export const libraryEvidence = memoized(layOut, {
  maxSize: REMEMBERED_CHARS,
  sizeOf: ({ tree }) => [...tree.values()].reduce((chars, part) => chars + ("text" in part ? part.text.length : 0), 0),
});
