// Patches, harness edits and the differences between two outputs, all as changes by file.
import { parsePatch, type StructuredPatch } from "diff";
import type { Digest } from "../../events/digest.ts";
import type { BlobReader } from "../base/blobs/blobs.ts";
import { getFiles } from "../base/blobs/folder.ts";
import { sum } from "../base/lists.ts";
import { UserError } from "../base/user-error.ts";
import { cutShort } from "../base/wording.ts";
import { diffHarness } from "../harness/diff.ts";
import { ALWAYS_ON_PATHS } from "../harness/surface.ts";
import { wholeText } from "./file-views.ts";
import { type Page, placeOf } from "./paging.ts";

const LINES_PER_PAGE = 1_000;
const MAX_LINE_CHARS = 5_000;
const SIDES = { before: "a", after: "b" };

export interface ChangedLine {
  /** As in a unified diff; `@` begins a hunk. */
  sign: string;
  text: string;
  /** In the new file, or for a removed line in the old one. */
  number?: number;
}

export interface ChangedFile {
  path: string;
  /** In words. */
  change: string;
  added: number;
  removed: number;
  lines: ChangedLine[];
}

/** It is paged by lines, so a file may go on over several pages. */
export type Changes = Page<ChangedFile>;

function linesOf({ hunks }: StructuredPatch): ChangedLine[] {
  return hunks.flatMap(({ oldStart, newStart, lines }, index) => {
    if (!Number.isFinite(oldStart + newStart)) throw new Error("a hunk's header has no line numbers");
    let [before, after] = [oldStart, newStart];
    const numbered = lines.map((line) => {
      const sign = line.charAt(0);
      const text = cutShort(line.slice(1).replace(/\r$/, ""), MAX_LINE_CHARS);
      if (sign === "\\") return { sign, text };
      const number = sign === "-" ? before : after;
      if (sign !== "+") before++;
      if (sign !== "-") after++;
      return { sign, text, number };
    });
    return index === 0 ? numbered : [{ sign: "@", text: "⋯" }, ...numbered];
  });
}

function fileOf(patch: StructuredPatch): ChangedFile {
  const [from = "", to = ""] = [patch.oldFileName?.replace(/^a\//, ""), patch.newFileName?.replace(/^b\//, "")];
  const isNew = patch.isCreate || from === "/dev/null" || patch.oldHeader === "(absent)";
  const isGone = patch.isDelete || to === "/dev/null" || patch.newHeader === "(absent)";
  const moved = (patch.isRename || patch.isCopy) && `${patch.isCopy ? "copied" : "renamed"} from ${from}`;
  const mode = patch.oldMode && patch.newMode && `mode ${patch.oldMode} to ${patch.newMode}`;
  const lines = linesOf(patch);
  const count = (sign: string) => lines.filter((line) => line.sign === sign).length;
  const change = isNew ? "new" : isGone ? "deleted" : moved || mode || "changed";
  return { path: isGone ? from : to, change, added: count("+"), removed: count("-"), lines };
}

function filesIn(patch: string): ChangedFile[] {
  return parsePatch(patch)
    .filter(({ newFileName, hunks }) => newFileName !== undefined || hunks.length > 0)
    .map(fileOf);
}

function paged(files: ChangedFile[], page: number): Changes {
  const height = ({ lines }: ChangedFile) => Math.max(lines.length, 1);
  const total = sum(files.map(height));
  const { start, end, ...place } = placeOf(total, page, LINES_PER_PAGE);
  let next = 0;
  const items = files.flatMap((file) => {
    const top = next;
    next += height(file);
    return next > start && top < end ? { ...file, lines: file.lines.slice(Math.max(start - top, 0), end - top) } : [];
  });
  return { ...place, items };
}

/** Throws if the patch is not well formed. */
export function changesIn(patch: string, page: number): Changes {
  return paged(filesIn(patch), page);
}

/** A problem of the always-on text as a whole begins with all its files, or with the words that it lacks. */
const isPath = (start: string) =>
  start !== "" && start !== ALWAYS_ON_PATHS.join(", ") && !start.includes(" the words “");

type Between = { before: Digest; after: Digest; page: number };

/** `faulted` has a line for each path that an edit was rejected for. An unsafe file is not stored, so only that names it. */
export async function harnessChanges(blobs: BlobReader, asked: Between & { faulted: string }): Promise<Changes> {
  const [before, after] = await Promise.all([getFiles(blobs, asked.before), getFiles(blobs, asked.after)]);
  const isKept = (path: string) => [...after.keys()].some((kept) => `${kept}/`.startsWith(path.replace(/\/?$/, "/")));
  const refused = [...new Set(asked.faulted.split("\n"))].filter((path) => isPath(path) && !isKept(path));
  const stored = filesIn(diffHarness(before, after, SIDES)).filter(({ path }) => !refused.includes(path));
  const unstored = refused.map((path) => ({ path, change: "refused, and not kept", added: 0, removed: 0, lines: [] }));
  return paged([...unstored, ...stored], asked.page);
}

/** Between two files of one name. Documents are compared by their text. */
export async function differences(blobs: BlobReader, asked: Between & { name: string }): Promise<Changes> {
  async function side(digest: Digest) {
    const text = await wholeText(blobs, digest, asked.name);
    if (text === undefined)
      throw new UserError("These cannot be compared line by line: one is not text, or is too long.");
    return new Map([["file", Buffer.from(text)]]);
  }
  return changesIn(diffHarness(await side(asked.before), await side(asked.after), SIDES), asked.page);
}
