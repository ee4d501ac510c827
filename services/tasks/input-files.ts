import { accessSync, constants } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { SourceFile } from "../base/blobs/folder.ts";
import { onFile, refusal } from "../base/refusal.ts";
import { descend, type Entry, entryAt, namesOf } from "./entries.ts";
import { MAX_INPUT_BYTES, MAX_INPUT_ENTRIES, MAX_INPUT_NESTING } from "./limits.ts";

/** Real paths that no agent may be given, nor anything inside them. */
export type Withheld = ReadonlySet<string>;

export function refuseWithheld({ path, real }: Entry, withheld: Withheld): void {
  for (let place = real; place !== dirname(place); place = dirname(place)) {
    if (withheld.has(place)) throw refusal(path, `leads to ${place}, which agents must not see; leave it out`);
  }
}

/** The files at or under `root`, as an agent will find them under the name `as`. Links give what they lead to. */
export async function listInputFiles(
  root: string,
  as: string,
  withheld: Withheld,
  namesAt = namesOf,
): Promise<SourceFile[]> {
  const files: SourceFile[] = [];
  let entries = 0;
  let bytes = 0;

  async function visit(entry: Entry, path: string, above: string[]): Promise<void> {
    refuseWithheld(entry, withheld);
    if (entry.stats.isDirectory()) return visitFolder(entry, path, descend(entry, above, MAX_INPUT_NESTING));
    if (!entry.stats.isFile()) throw refusal(entry.path, "is a pipe, socket or device; remove it");
    bytes += entry.stats.size;
    if (bytes > MAX_INPUT_BYTES)
      throw refusal(root, `holds over ${MAX_INPUT_BYTES / 1024 ** 3} GiB; remove some files`);
    onFile(entry.path, () => accessSync(entry.real, constants.R_OK));
    files.push({ path, source: entry.real, executable: (entry.stats.mode & constants.S_IXUSR) !== 0 });
  }

  async function visitFolder(folder: Entry, path: string, above: string[]): Promise<void> {
    const names = namesAt(folder.path);
    entries += names.length;
    if (entries > MAX_INPUT_ENTRIES) {
      throw refusal(root, `holds over ${MAX_INPUT_ENTRIES} files and folders; remove some, or pack them in an archive`);
    }
    for (const name of names) await visit(await entryAt(join(folder.path, name)), posix.join(path, name), above);
  }

  await visit(await entryAt(root), as, []);
  return files;
}
