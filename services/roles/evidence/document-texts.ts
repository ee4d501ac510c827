import { closeSync, openSync, readSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Manifest } from "../../base/blobs/folder.ts";
import { mapAtMost } from "../../base/concurrency.ts";
import { hasCode } from "../../base/failures.ts";
import { counted, figure } from "../../base/wording.ts";
import { formatOf, HEAD_BYTES, needsConverter } from "../../documents/format.ts";
import { MAX_TEXT_CHARS } from "../../documents/limits.ts";
import { unshown } from "../../documents/plain-text.ts";
import { textOrNote, withCutMark } from "../../documents/read-files.ts";
import type { TextOptions } from "../../documents/to-text.ts";

export const MAX_DOCUMENTS_PER_FOLDER = 200;
const FILES_AT_ONCE = 4;
const NAME_FAULTS = ["ENAMETOOLONG", "EEXIST", "EISDIR", "ENOTDIR"];

/**
 * Writes the text of the documents in a folder of `context/`, where any agent can read and search it. The texts have
 * a tree of their own, so none can replace an original. Returns what the prompt should say, if there are any.
 */
export async function writeDocumentTexts(
  context: string,
  folder: string,
  manifest: Manifest,
  options: TextOptions = {},
): Promise<string[]> {
  const paths = manifest.map(({ path }) => join(folder, path));
  const documents = paths.filter((path) => isDocument(join(context, path)));
  if (documents.length === 0) return [];
  const outcomes = await mapAtMost(FILES_AT_ONCE, documents.slice(0, MAX_DOCUMENTS_PER_FOLDER), async (path) => {
    const document = await textOrNote(join(context, path), MAX_TEXT_CHARS, options);
    const text = document.kind === "text" ? withCutMark(document) : `${unshown(document.note)}\n`;
    return writeUnlessMisnamed(join(context, "text", `${path}.txt`), text);
  });
  const written = outcomes.filter(Boolean).length;
  const rest =
    written < documents.length ? `, and ${figure(documents.length - written)} more only in the original` : "";
  return [`${counted(written, "document")} as text in \`context/text/${folder}\`${rest}`];
}

function isDocument(path: string): boolean {
  const [file, head] = [openSync(path, "r"), Buffer.alloc(HEAD_BYTES)];
  try {
    return needsConverter(formatOf(path, head.subarray(0, readSync(file, head))));
  } finally {
    closeSync(file);
  }
}

/** With `.txt` added, a name may be too long, or be a folder's. */
async function writeUnlessMisnamed(file: string, text: string): Promise<boolean> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
    return true;
  } catch (error) {
    if (hasCode(error, ...NAME_FAULTS)) return false;
    throw error;
  }
}
