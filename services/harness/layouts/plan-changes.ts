import { existsSync } from "node:fs";
import { readdir, readFile, realpath } from "node:fs/promises";
import { join, posix, relative } from "node:path";
import type { Files } from "../../base/blobs/folder.ts";
import { expecting, ifMissing, tryParse } from "../../base/failures.ts";
import { isWithin } from "../../base/paths.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { messageOf } from "../../base/user-error.ts";
import { TRIGGERS_PATH } from "../always-on.ts";
import { diffHarness } from "../diff.ts";
import { originOf } from "../origin.ts";
import { OWN_HARNESS, walkHarnessFolder } from "../read-folder.ts";
import { plain } from "../saved-text.ts";
import { HOOKS_PATH, PROJECT_FOLDER, skillFolder, skillName } from "../surface.ts";
import { isText, sameBytes, savedText } from "../texts.ts";
import { withNeededFields } from "./described-files.ts";
import { forProject } from "./for-project.ts";
import { lasting } from "./lasting.ts";
import { agentLayout, type LayoutName, ORIGINAL_NAMES } from "./layouts.ts";
import { mergeFile } from "./merge.ts";
import { readProject } from "./read-project.ts";
import { type Change, lstatIfThere } from "./write-changes.ts";

const ELSEWHERE = "move it aside, or apply to an empty folder and compare";

export interface PlannedChanges {
  changes: Change[];
  /** Files that hold something that the run never read. It stays. */
  kept: string[];
  diff: string;
}

/** Works out every byte that applying would write, and writes none. `keptTriggers` holds trigger lines that are written too. */
export async function planChanges(
  directory: string,
  name: LayoutName,
  base: Files,
  adopted: Files,
  keptTriggers = "",
): Promise<PlannedChanges> {
  const root = (await realpath(directory).catch(ifMissing).catch(refuseFile(directory))) ?? directory;
  const layout = agentLayout(name);
  const present = await presentHarness(root, name);
  // A portable base gained trigger lines as it was read, so only the folder can say which are the user's.
  const ownTriggers = [TRIGGERS_PATH, "system.md"].map((path) => savedText(present.get(path))).join("");
  const laid = (harness: Files) => forProject(lasting(harness, base, ownTriggers + keptTriggers), name, present);
  const [old, next] = [laid(base), laid(adopted)];
  const isThere = (place: string) => existsSync(join(root, place));
  const isChanged = (place: string) => !sameBytes(old.get(place)?.bytes, next.get(place)?.bytes);
  // In the folder that the base came from, what the user has removed or changed since the run stays so.
  const isOwnFolder = 2 * [...old.keys()].filter(isThere).length >= old.size;
  const arriving = [...next].filter(([place, { from }]) => skillName(from) && isChanged(place) && !isThere(place));
  const isNeeded = (from: string) => arriving.some(([, head]) => skillFolder(head.from) === skillFolder(from));

  const changes = new Map<string, Change>();
  const kept = new Set<string>();
  const conflicts: string[] = [];
  for (const [place, { from, executable }] of new Map([...old, ...next])) {
    if (isOwnFolder && !isChanged(place) && !isNeeded(from)) continue;
    const path = await pathOnDisk(root, place);
    const is = await readFile(join(root, path))
      .catch(ifMissing)
      .catch(refuseFile(join(root, path)));
    const was = isOwnFolder || from !== HOOKS_PATH ? old.get(place)?.bytes : undefined;
    let wanted = next.get(place)?.bytes;
    if (wanted && !is && layout && !originOf(adopted) && place.endsWith(".md")) {
      wanted = Buffer.from(withNeededFields(from, savedText(wanted), layout.name));
    }
    const { data: merged, error } = tryParse(() => mergeFile(from, place, { was, wanted, is }));
    if (error) throw refusal(join(root, path), `cannot be written, as ${messageOf(error)}; ${ELSEWHERE}`);
    // Two places may be links to one file.
    if (!merged || (changes.has(path) && !sameBytes(changes.get(path)?.after, merged.after))) {
      conflicts.push(join(root, path));
      continue;
    }
    if (merged.holdsMore) kept.add(path);
    if (!sameBytes(is, merged.after)) changes.set(path, { path, before: is, after: merged.after, executable });
  }
  if (conflicts.length > 0) {
    const problem = "holds text that the run never read, where the adopted harness has its own";
    throw refusal(conflicts.join(", "), `${problem}; ${ELSEWHERE}`);
  }
  for (const [place, { from }] of forProject(present, name, present)) {
    if (!old.has(place) && !next.has(place) && from.includes("/") && !from.startsWith(PROJECT_FOLDER)) kept.add(place);
  }
  const sorted = [...changes.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  return { changes: sorted, kept: [...kept].sort(), diff: diffOf(sorted) };
}

async function presentHarness(root: string, name: LayoutName): Promise<Files> {
  if (!(await readdir(root).catch(expecting("ENOENT")).catch(refuseFile(root)))) return new Map();
  const layout = agentLayout(name);
  if (layout) return readProject(root, layout).files;
  return (await walkHarnessFolder(root, { ...OWN_HARNESS, ...(name === "original" && { renamed: ORIGINAL_NAMES }) }))
    .files;
}

/** The real path of a place, in the letter case that the folder has. A link is followed only inside the project. */
async function pathOnDisk(root: string, place: string): Promise<string> {
  let path = ".";
  for (const part of place.split("/")) {
    const names =
      (await readdir(join(root, path))
        .catch(ifMissing)
        .catch(refuseFile(join(root, path)))) ?? [];
    const name = names.includes(part) ? part : names.find((name) => name.toLowerCase() === part.toLowerCase());
    path = posix.join(path, name ?? part);
    if (!(await lstatIfThere(join(root, path)))?.isSymbolicLink()) continue;
    const real = relative(root, await realpath(join(root, path)).catch(refuseFile(join(root, path))));
    if (isWithin(real, "..")) throw refusal(join(root, path), `is a link that leaves the project; ${ELSEWHERE}`);
    path = real;
  }
  return path;
}

export function diffOf(changes: Pick<Change, "path" | "before" | "after">[]): string {
  const side = (key: "before" | "after"): Files =>
    new Map(
      changes.flatMap(({ path, [key]: bytes }) =>
        bytes ? [[path, isText(bytes) ? Buffer.from(plain(savedText(bytes))) : bytes] as const] : [],
      ),
    );
  return diffHarness(side("before"), side("after"), { before: "a", after: "b" });
}
