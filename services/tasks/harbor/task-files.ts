import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import type { SourceFile } from "../../base/blobs/folder.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { onFile, refusal } from "../../base/refusal.ts";
import { entryOf } from "../entries.ts";
import { listInputFiles, readRequestFile, type Withheld } from "../input-files.ts";
import { MAX_REQUEST_BYTES } from "../limits.ts";
import { requestText } from "../task-source.ts";

const IGNORE_FILE = ".harborignore";

/** Such a line marks a benchmark's text, so that it can be kept out of training data. */
function isCanary(line: string): boolean {
  const text = line.trim();
  return /canary/i.test(text) && (text.startsWith("#") || (text.startsWith("<!--") && text.endsWith("-->")));
}

export function readInstruction(file: string, withheld: Withheld): string {
  refuseOutside(dirname(file), file);
  const lines = readRequestFile(file, withheld).split("\n");
  const start = lines.findIndex((line) => !isCanary(line));
  const text = start < 0 ? "" : lines.slice(start).join("\n");
  if (text.trim() === "") throw refusal(file, "is empty; write the request in it");
  return requestText(text);
}

/** Links are followed, so one in a downloaded task could put any file of this machine into a container. */
function refuseOutside(task: string, path: string): void {
  if (!`${entryOf(path).real}${sep}`.startsWith(`${entryOf(task).real}${sep}`)) {
    throw refusal(path, "links to a place outside its task; put a copy there");
  }
}

/** Nothing counts as junk here: a build may copy a `.git` or `node_modules`. */
function allNames(task: string, folder: string, isLeftOut: (path: string) => boolean): string[] {
  const entries = onFile(folder, () => readdirSync(folder, { withFileTypes: true }));
  const kept = entries.filter(({ name }) => !isLeftOut(join(folder, name)));
  for (const entry of kept) if (entry.isSymbolicLink()) refuseOutside(task, join(folder, entry.name));
  return kept.map(({ name }) => name).sort();
}

/** All that is in a part of a task, such as `environment/`. */
export function contextFiles(task: string, folder: string, withheld: Withheld, as = ""): SourceFile[] {
  refuseOutside(task, folder);
  return listInputFiles(folder, as, withheld, (inner) => allNames(task, inner, () => false));
}

/** What is in `tests/` or `solution/`, less what the `.harborignore` files in it name. The deepest rule decides. */
export function scriptFiles(task: string, folder: string): SourceFile[] {
  refuseOutside(task, folder);
  const rules = new Map<string, Ignore>();
  function isIgnored(path: string): boolean {
    if (basename(path) === IGNORE_FILE) return true;
    for (let above = dirname(path); above.length >= folder.length; above = dirname(above)) {
      const own = rules.get(above);
      if (!own) continue;
      const end = existsSync(path) && entryOf(path).stats.isDirectory() ? "/" : "";
      const { ignored, unignored } = own.test(relative(above, path) + end);
      if (ignored || unignored) return ignored;
    }
    return false;
  }
  return listInputFiles(folder, "", new Set(), (inner) => {
    const file = join(inner, IGNORE_FILE);
    if (existsSync(file)) {
      rules.set(
        inner,
        ignore({ ignorecase: false, allowRelativePaths: true }).add(textOfFile(file, MAX_REQUEST_BYTES)),
      );
    }
    return allNames(task, inner, isIgnored);
  });
}
