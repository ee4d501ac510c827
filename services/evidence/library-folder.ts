import pLimit from "p-limit";
import { digestOfBytes } from "../../events/digest.ts";
import { type Library, LibraryEntry } from "../../events/library.ts";
import { type Blobs, getValue } from "../blobs/blobs.ts";
import { type Layout, writeLayout } from "../blobs/layout.ts";
import { counted, oneLine } from "./wording.ts";

/** No page of the index is longer, however large the library grows. */
export const MAX_INDEX_PAGE_CHARS = 12_000;
/** Room on a page for its heading and its link to the next. */
const PAGE_FRAME_CHARS = 500;
const MAX_CUE_CHARS = 300;
const MAX_VERDICTS_SHOWN = 12;
const MAX_VERDICT_CHARS = 140;
const MAX_SLUG_CHARS = 48;
const ENTRIES_AT_ONCE = 4;

const VERDICT_LINE = /^(.+?)\s?(?:[:|=—–]| -|->)\s?(helped|hurt|no observed effect|confounded)(?![\w/-])/i;

/** The index, newest entry first, and for each entry a folder with `lesson.md` and `harness/`. */
export async function libraryLayout(blobs: Blobs, library: Library): Promise<Layout> {
  const layout: Layout = new Map();
  const taken = new Set<string>();
  const placed = library.map(({ task, entry }) => ({ digest: entry, folder: claimFolder(task, taken) }));
  const items = await pLimit(ENTRIES_AT_ONCE).map(placed, async ({ digest, folder }) => {
    const entry = await getValue(blobs, LibraryEntry, digest);
    layout.set(`${folder}/harness`, { folder: entry.harness });
    layout.set(`${folder}/lesson.md`, { text: renderEntry(entry) });
    return indexItem(entry, folder);
  });
  const pages = paginate(items.reverse());
  for (const [index, page] of pages.entries()) {
    const next = index + 1 < pages.length ? `\nOlder entries: [${pageName(index + 1)}](${pageName(index + 1)})\n` : "";
    layout.set(pageName(index), { text: pageHeading(library.length, index, pages.length) + page + next });
  }
  return layout;
}

export async function writeLibrary(blobs: Blobs, library: Library, directory: string): Promise<void> {
  await writeLayout(blobs, await libraryLayout(blobs, library), directory);
}

export function renderEntry(entry: LibraryEntry): string {
  const sections: [string, string | undefined][] = [
    ["Cue", entry.cue],
    ["Lesson", entry.lesson],
    ["Evidence", entry.evidence],
    ["Confidence", entry.confidence],
    ["What each edit did", entry.edits],
    ["Why the output was chosen", entry.why],
  ];
  return [
    `# Lesson from ${oneLine(entry.task)}\n`,
    `Domain: ${oneLine(entry.domain)}. Mode: ${entry.mode}. Adopted harness: ${entry.label}.\n`,
    ...sections.flatMap(([heading, text]) => (text?.trim() ? `## ${heading}\n\n${text.trim()}\n` : [])),
  ].join("\n");
}

/** A name that stays the same as the library grows. A shared library can hold one task id twice. */
function claimFolder(task: string, taken: Set<string>): string {
  const words = task.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const slug = words.slice(-MAX_SLUG_CHARS).match(/[a-z0-9]+/g) ?? ["task"];
  const stem = [...slug, digestOfBytes(task).slice(0, 8)].join("-");
  let name = stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
  taken.add(name);
  return name;
}

function indexItem(entry: LibraryEntry, folder: string): string {
  const verdicts = entry.edits
    .split("\n")
    .map(shortVerdict)
    .filter((verdict) => verdict !== "");
  const unshown = verdicts.splice(MAX_VERDICTS_SHOWN).length;
  if (unshown > 0) verdicts.push(`and ${unshown} more in the lesson`);
  return [
    `\n## ${oneLine(entry.task)}\n`,
    `- Cue: ${oneLine(entry.cue, MAX_CUE_CHARS)}`,
    `- Lesson: [${folder}/lesson.md](${folder}/lesson.md); adopted harness: ${folder}/harness/`,
    verdicts.length > 0 ? "- Edits:" : "- Edits: no verdicts were given",
    ...verdicts.map((verdict) => `  - ${verdict}`),
    "",
  ].join("\n");
}

/** A component and its verdict, without the reasons. A line in any other form is shown as it begins. */
function shortVerdict(line: string): string {
  const plain = oneLine(line.replace(/[`*]/g, "").replace(/^\s*([-•|]|\d+[.)])?/, ""), MAX_CUE_CHARS);
  const [, component, verdict] = VERDICT_LINE.exec(plain) ?? [];
  if (!component || !verdict) return oneLine(plain, MAX_VERDICT_CHARS);
  return `${oneLine(component, MAX_VERDICT_CHARS)}: ${verdict.toLowerCase()}`;
}

function paginate(items: string[]): string[] {
  const pages: string[] = [];
  let page = "";
  for (const item of items) {
    if (page.length + item.length > MAX_INDEX_PAGE_CHARS - PAGE_FRAME_CHARS) {
      pages.push(page);
      page = "";
    }
    page += item;
  }
  return [...pages, page];
}

function pageName(index: number): string {
  return index === 0 ? "INDEX.md" : `INDEX-${index + 1}.md`;
}

function pageHeading(entries: number, index: number, pages: number): string {
  const title = pages > 1 ? `# Library, page ${index + 1} of ${pages}` : "# Library";
  if (entries === 0) return `${title}\n\nNo task has left a lesson yet.\n`;
  return (
    `${title}\n\n${counted(entries, "lesson")}, newest first. ` +
    "An adopted harness can hold an edit that hurt or did nothing, so go by each edit's verdict.\n"
  );
}
