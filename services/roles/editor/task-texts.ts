// A task's inputs and outputs as text. They come from the store, since an editor can change its own copies.
import type { Digest } from "../../../events/digest.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { type BlobReader, getRange, getText } from "../../base/blobs/blobs.ts";
import { getManifest, type Manifest } from "../../base/blobs/folder.ts";
import { decodeText } from "../../base/parsing/decode-text.ts";
import { formatOf, HEAD_BYTES } from "../../documents/format.ts";
import { MAX_DOCUMENT_BYTES } from "../../documents/limits.ts";
import { PROGRAM } from "../../harness/layouts/named-files.ts";
import type { TaskText } from "../../harness/pasted/search.ts";
import { PATCH_FILE } from "../solver/deliverables.ts";

// The tasks of one check share these evenly.
export const MAX_SEARCHED_CHARS = 8_000_000;
export const MAX_SEARCHED_FILES = 2_000;
export const MAX_SEARCHED_DOCUMENTS = 100;

export const MAX_SEARCHED_FILE_CHARS = 1_000_000;

const TABLE = /\.[ct]sv$/i;
const TABLE_RULE = /^[ |:]*-{3}[ :-]*\|[ |:-]*\r?$/;
/** A converted sheet is headed by its columns' letters. Its own header is its first row of several cells. */
const SHEET = /^\| ?Row ?\| ?A\b/;
const MAX_ROWS_ABOVE_HEADER = 5;
const IMPORT = /^[ \t]*(?:import|from|use|using|require|package|#include|#!)\W.*/gm;

export interface TaskWork {
  task: PinnedTask;
  outputs: Digest[];
}

type StoredFile = Manifest[number];

/** One for each task. Its modes, and its copies under other ids, count as one. */
export function taskTexts(blobs: BlobReader, works: TaskWork[]): AsyncIterable<TaskText>[] {
  const distinct = new Map<string, TaskWork>();
  for (const { task, outputs } of works) {
    const content = task.request + task.input;
    distinct.set(content, { task, outputs: [...(distinct.get(content)?.outputs ?? []), ...outputs] });
  }
  return [...distinct.values()].map((work) => textsOfTask(blobs, work, distinct.size));
}

async function* textsOfTask(blobs: BlobReader, { task, outputs }: TaskWork, tasks: number): AsyncGenerator<TaskText> {
  const inputs = await getManifest(blobs, task.input);
  const delivered = (await Promise.all(outputs.map((output) => getManifest(blobs, output)))).flat();
  // Beside a patch, the reply only tells which files and commands the solver used.
  const patches = task.checkout ? delivered.filter(({ path }) => path === PATCH_FILE) : [];
  const answers = patches.length > 0 ? patches : delivered;
  const files = [...new Map([...answers, ...inputs].map((file) => [file.digest, file])).values()]
    .slice(0, Math.ceil(MAX_SEARCHED_FILES / tasks))
    .sort((a, b) => a.size - b.size);
  const request = (await getText(blobs, task.request)).slice(0, MAX_SEARCHED_CHARS / tasks);
  yield { kind: "given", text: [request, ...files.map(({ path }) => path)].join("\n") };

  const left = { chars: MAX_SEARCHED_CHARS / tasks, documents: Math.ceil(MAX_SEARCHED_DOCUMENTS / tasks) };
  // The smallest come first, and leave the rest of their share to the larger ones.
  for (const [at, file] of files.entries()) {
    const share = Math.min(Math.ceil(left.chars / (files.length - at)), MAX_SEARCHED_FILE_CHARS);
    const text = (await textOf(blobs, file, share, left)).slice(0, share);
    left.chars -= text.length;
    yield* partsOf(file.path, text);
  }
}

async function textOf(blobs: BlobReader, file: StoredFile, maxChars: number, left: { documents: number }) {
  const start = await getRange(blobs, file.digest, 0, Math.max(maxChars, HEAD_BYTES));
  const format = formatOf(file.path, start);
  if (!format)
    return decodeText(start, { isPart: start.length < file.size }) ?? start.toString("latin1").split("\0", 1).join();
  if (file.size > MAX_DOCUMENT_BYTES || left.documents === 0) return "";
  left.documents -= 1;
  const { convertApart } = await import("../../documents/convert-apart.ts");
  const converted = await convertApart(() => getRange(blobs, file.digest, 0, file.size), format, true);
  return converted.kind === "text" ? converted.text : "";
}

function partsOf(path: string, text: string): TaskText[] {
  if (path === PATCH_FILE) return partsOfPatch(text);
  if (PROGRAM.test(path)) return [{ kind: "code", text: text.replace(IMPORT, "") }];
  return [
    { kind: "given", text: headersIn(path, text).join("\n") },
    { kind: "data", text },
  ];
}

function headersIn(path: string, text: string): string[] {
  const lines = text.split("\n");
  const headers = lines.flatMap((line, at) => {
    if (!TABLE_RULE.test(lines[at + 1] ?? "")) return at === 0 && TABLE.test(path) ? line : [];
    if (!SHEET.test(line)) return line;
    const rows = lines.slice(at + 2, at + 3 + MAX_ROWS_ABOVE_HEADER);
    return rows.find((row) => row.split("|").filter((cell) => cell.trim()).length > 2) ?? [];
  });
  // A first row with an amount or a date in it is data already.
  return headers.filter((row) => !/\d[./-]\d\d\b|\d{5}/.test(row));
}

/** Only the added lines are the answer. The others were in the repository, as the names of its files were. */
function partsOfPatch(patch: string): TaskText[] {
  const lines = patch.split("\n");
  const isAdded = (line: string) => line.startsWith("+") && !line.startsWith("+++ ");
  const added = lines.filter(isAdded).map((line) => line.slice(1));
  return [
    { kind: "given", text: lines.filter((line) => !isAdded(line)).join("\n") },
    { kind: "code", text: added.join("\n").replace(IMPORT, "") },
  ];
}
