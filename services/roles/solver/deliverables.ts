import { accessSync, constants, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Digest } from "../../../events/digest.ts";
import type { BlobWriter } from "../../base/blobs/blobs.ts";
import { putFolder, type SourceFile } from "../../base/blobs/folder.ts";
import { chunksOfFile } from "../../base/blobs/small-files.ts";
import { logFailure } from "../../base/logger.ts";
import { figure, oneLine } from "../../base/wording.ts";

/** Holds the reply, where that is the deliverable or stands beside a patch. */
export const REPLY_FILE = "reply.md";
export const PATCH_FILE = "changes.patch";
export const MAX_OUTPUT_FILES = 5_000;
export const MAX_OUTPUT_DEPTH = 20;
export const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;
export const MAX_LEFT_OUT_LINES = 20;
const MAX_OUTPUT_FOLDERS = 5_000;

/** What tools leave behind unasked. It is passed over without a word. */
export const JUNK = new Set([
  ".cache",
  ".ds_store",
  ".git",
  ".ipynb_checkpoints",
  ".mypy_cache",
  ".pytest_cache",
  ".ruff_cache",
  ".venv",
  "__macosx",
  "__pycache__",
  "desktop.ini",
  "node_modules",
  "thumbs.db",
]);
const HIDDEN_OR_LOCK = /(^|\/)(\.|~\$)|\.(lock|lck)$|-lock\.(json|yaml)$/i;

export const isJunk = (path: string): boolean => path.split("/").some((name) => JUNK.has(name.toLowerCase()));

export interface CollectedOutput {
  output: Digest;
  delivered: boolean;
  /** What was not stored and why, one line each. */
  leftOut: string[];
  /** How many things that is. The lines may end before all are named. */
  leftOutCount: number;
}

interface Survey {
  folders: string[];
  files: SourceFile[];
  bytes: number;
  leftOut: string[];
}

/** Stores the regular files of a solver's `output/`. No link is followed, so nothing outside it is read. */
export async function collectOutput(
  blobs: BlobWriter,
  directory: string,
  leftOutBefore: string[] = [],
): Promise<CollectedOutput> {
  const { files, leftOut: unstored } = surveyOutput(directory);
  const leftOut = [...leftOutBefore, ...unstored];
  const leftOutCount = leftOut.length;
  const unlisted = leftOut.splice(MAX_LEFT_OUT_LINES).length;
  if (unlisted > 0) leftOut.push(`and ${figure(unlisted)} more`);
  return { output: await putFolder(blobs, files), delivered: await holdsResult(files), leftOut, leftOutCount };
}

/** Goes level by level, so that a limit costs the deepest files and spares the report at the top. */
function surveyOutput(root: string): Survey {
  const survey: Survey = { folders: [], files: [], bytes: 0, leftOut: [] };
  const stats = unlessUnreadable(() => lstatSync(root));
  if (stats?.isDirectory()) survey.folders.push("");
  else if (stats) survey.leftOut.push("output/: a link or a file, not a folder");

  const leaveOut = (path: string, reason: string) => survey.leftOut.push(`output/${oneLine(path)}: ${reason}`);
  for (const folder of survey.folders) {
    const names = unlessUnreadable(() => readdirSync(join(root, folder)));
    if (!names) leaveOut(folder, "could not be read");
    for (const name of names?.sort() ?? []) {
      if (JUNK.has(name.toLowerCase())) continue;
      const reason = unlessUnreadable(() => take(survey, root, folder + name));
      if (reason !== null)
        leaveOut(folder + name, reason ?? (name.includes("\uFFFD") ? "its name is not UTF-8" : "could not be read"));
    }
  }
  return survey;
}

function unlessUnreadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    return logFailure("debug", "a file of an output cannot be read")(error);
  }
}

/** Adds one file or folder to the survey, or says why not. */
function take(survey: Survey, root: string, path: string): string | null {
  const source = join(root, path);
  const stats = lstatSync(source);
  if (stats.isDirectory()) {
    if (path.split("/").length > MAX_OUTPUT_DEPTH) return `more than ${MAX_OUTPUT_DEPTH} folders deep`;
    if (survey.folders.length > MAX_OUTPUT_FOLDERS) return `past the limit of ${figure(MAX_OUTPUT_FOLDERS)} folders`;
    survey.folders.push(`${path}/`);
    return null;
  }
  if (!stats.isFile()) return stats.isSymbolicLink() ? "a link" : "not a regular file";
  if (survey.files.length >= MAX_OUTPUT_FILES) return `past the limit of ${figure(MAX_OUTPUT_FILES)} files`;
  if (survey.bytes + stats.size > MAX_OUTPUT_BYTES) return `past the limit of ${MAX_OUTPUT_BYTES / 2 ** 20} MiB in all`;
  accessSync(source, constants.R_OK);
  survey.bytes += stats.size;
  survey.files.push({ path, source, executable: (stats.mode & constants.S_IXUSR) !== 0 });
  return null;
}

async function holdsResult(files: SourceFile[]): Promise<boolean> {
  for (const { path, source } of files) {
    if (HIDDEN_OR_LOCK.test(path)) continue;
    for await (const chunk of chunksOfFile(source)) if (/\S/.test(chunk.toString())) return true;
  }
  return false;
}
