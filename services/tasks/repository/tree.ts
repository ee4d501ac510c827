import { type Git, itemsIn } from "../../base/git.ts";

const SUBMODULE_MODE = "160000";
const ABSENT_MODE = "000000";

/** A file, link or submodule of a commit. */
export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
}

export const isSubmodule = ({ mode }: TreeEntry): boolean => mode === SUBMODULE_MODE;
export const isAbsent = ({ mode }: TreeEntry): boolean => mode === ABSENT_MODE;

export async function entriesOf(git: Git, tree: string): Promise<TreeEntry[]> {
  return itemsIn(await git(["ls-tree", "-r", "-z", "--full-tree", tree])).map((item) => {
    const tab = item.indexOf("\t");
    return {
      mode: item.slice(0, ABSENT_MODE.length),
      id: item.slice(item.lastIndexOf(" ", tab) + 1, tab),
      path: item.slice(tab + 1),
    };
  });
}

/** Each path at which two trees differ, with what either has there. */
export async function differences(git: Git, from: string, to: string): Promise<[from: TreeEntry, to: TreeEntry][]> {
  const printed = await git(["diff-tree", "-r", "-z", "--no-renames", from, to]);
  return [...printed.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode = "", mode = "", oldId = "", id = "", path = ""]) => [
      { mode: oldMode, id: oldId, path },
      { mode, id, path },
    ],
  );
}
