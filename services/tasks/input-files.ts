import { accessSync, constants } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { SourceFile } from "../base/blobs/folder.ts";
import { textOfFile } from "../base/parsing/text-file.ts";
import { onFile, refusal } from "../base/refusal.ts";
import { descend, type Entry, entryOf, namesOf } from "./entries.ts";
import { MAX_INPUT_BYTES, MAX_INPUT_ENTRIES, MAX_INPUT_NESTING, MAX_REQUEST_BYTES } from "./limits.ts";

/** Real paths that no agent may be given, nor anything inside them. */
export type Withheld = ReadonlySet<string>;

function refuseWithheld({ path, real }: Entry, withheld: Withheld): void {
  for (let place = real; place !== dirname(place); place = dirname(place)) {
    if (withheld.has(place)) throw refusal(path, `leads to ${place}, which agents must not see; leave it out`);
  }
}

/** The text of a file that holds a request, and so will be shown to agents. */
export function readRequestFile(file: string, withheld: Withheld): string {
  refuseWithheld(entryOf(file), withheld);
  return textOfFile(file, MAX_REQUEST_BYTES);
}

/** The files at or under `root`, as an agent will find them under the name `as`. Links give what they lead to. */
export function listInputFiles(root: string, as: string, withheld: Withheld, namesAt = namesOf): SourceFile[] {
  const files: SourceFile[] = [];
  let entries = 0;
  let bytes = 0;

  function visit(entry: Entry, path: string, above: string[]): void {
    refuseWithheld(entry, withheld);
    if (entry.stats.isDirectory()) visitFolder(entry, path, descend(entry, above, MAX_INPUT_NESTING));
    else addFile(entry, path);
  }

  function addFile(entry: Entry, path: string): void {
    if (!entry.stats.isFile()) throw refusal(entry.path, "is a pipe, socket or device; remove it");
    bytes += entry.stats.size;
    if (bytes > MAX_INPUT_BYTES)
      throw refusal(root, `holds over ${MAX_INPUT_BYTES / 1024 ** 3} GiB; remove some files`);
    onFile(entry.path, () => accessSync(entry.real, constants.R_OK));
    files.push({ path, source: entry.real, executable: (entry.stats.mode & constants.S_IXUSR) !== 0 });
  }

  function visitFolder(folder: Entry, path: string, above: string[]): void {
    const names = namesAt(folder.path);
    entries += names.length;
    if (entries > MAX_INPUT_ENTRIES) {
      throw refusal(root, `holds over ${MAX_INPUT_ENTRIES} files and folders; remove some, or pack them in an archive`);
    }
    for (const name of names) visit(entryOf(join(folder.path, name)), posix.join(path, name), above);
  }

  visit(entryOf(root), as, []);
  return files;
}
