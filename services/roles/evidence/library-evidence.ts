import type { Digest } from "../../../events/digest.ts";
import { Library, LibraryEntry } from "../../../events/refine/library.ts";
import { type BlobReader, getValue } from "../../base/blobs/blobs.ts";
import type { FileTree } from "../../base/blobs/file-tree.ts";
import { getFiles } from "../../base/blobs/folder.ts";
import { memoized } from "../../base/blobs/memo.ts";
import { mapAtMost } from "../../base/concurrency.ts";
import { sum } from "../../base/lists.ts";
import { oneLine } from "../../base/wording.ts";
import { MAX_FILE_BYTES } from "../../harness/limits.ts";
import { textsOf } from "../../harness/texts.ts";
import { entryFolders, renderEntry, renderLesson } from "./library-folder.ts";
import { type IndexItem, indexItem, indexPages } from "./library-index.ts";

/** Older entries go into volumes, so that the files of a call do not grow in number with the library. */
export const NEWEST_AS_FOLDERS = 12;
const ENTRIES_PER_VOLUME = 32;
const ENTRIES_AT_ONCE = 8;
const REMEMBERED_CHARS = 16_000_000;

type Render = (entry: LibraryEntry) => string;
type Packer = (blobs: BlobReader, digest: Digest) => ReturnType<typeof pack>;

/** An entry with its whole harness as one text. Files are fenced and not indented, so that they can be copied as they are. */
async function pack(blobs: BlobReader, digest: Digest, render: Render) {
  const entry = await getValue(blobs, LibraryEntry, digest);
  const harness = await getFiles(blobs, entry.harness);
  const texts = textsOf(harness);
  const files = [...harness].map(([path, { length }]) => {
    const text = texts.get(path);
    if (text === undefined || length > MAX_FILE_BYTES)
      return `## harness/${oneLine(path)}\n\n${length} bytes, not shown.\n`;
    const fence = "`".repeat(
      (text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2) + 1,
    );
    return `## harness/${oneLine(path)}\n\n${fence}\n${text.replace(/\n$/, "")}\n${fence}\n`;
  });
  const text = `${[render(entry), ...files].join("\n")}\n`;
  return { text, lines: text.split("\n").length - 1, item: indexItem(entry) };
}

async function layOut(
  blobs: BlobReader,
  digest: Digest,
  render: Render,
  packed: Packer,
): Promise<{ tree: FileTree; lessons: number }> {
  const library = await getValue(blobs, Library, digest);
  const older = await mapAtMost(ENTRIES_AT_ONCE, library.slice(0, -NEWEST_AS_FOLDERS), ({ entry }) =>
    packed(blobs, entry),
  );
  const { tree, items: newest } = await entryFolders(blobs, library.slice(-NEWEST_AS_FOLDERS), render);
  const items: IndexItem[] = [];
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

/** All the stages of a task share one layout, and the next task's library differs by one entry, so both are remembered. */
function rememberedLayout(render: Render) {
  const packed = memoized((blobs, digest) => pack(blobs, digest, render), {
    maxSize: REMEMBERED_CHARS,
    sizeOf: ({ text }) => text.length,
  });
  return memoized((blobs, digest) => layOut(blobs, digest, render, packed), {
    maxSize: REMEMBERED_CHARS,
    sizeOf: ({ tree }) => sum([...tree.values()].map((part) => ("text" in part ? part.text.length : 0))),
  });
}

/** A library as an agent is shown it. */
export const libraryEvidence = rememberedLayout(renderLesson);
export const firstLibraryEvidence = rememberedLayout(renderEntry);
