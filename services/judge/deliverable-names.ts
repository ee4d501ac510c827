import { posix } from "node:path";

const extensionOf = (path: string) => posix.extname(path).toLowerCase();
const stemOf = (path: string) => posix.parse(path).name.toLowerCase();
const wordsOf = (path: string) => stemOf(path).split(/[-_ ]+/);

/**
 * Finds the file that was meant for each name a rubric uses: the exact name, else the only unused file of its type,
 * else the one of its type that shares the most words with it.
 */
export function matchDeliverables(names: string[], paths: string[]): Map<string, string> {
  const matches = new Map<string, string>();
  for (const name of names) {
    const exact = paths.find((path) => path === name) ?? paths.find((path) => posix.basename(path) === name);
    if (exact) matches.set(name, exact);
  }
  for (const name of names) {
    if (matches.has(name)) continue;
    const used = [...matches.values()];
    const ofType = paths.filter(
      (path) => extensionOf(path) === extensionOf(name) && stemOf(path) !== "output" && !used.includes(path),
    );
    const shared = (path: string) => wordsOf(path).filter((word) => wordsOf(name).includes(word)).length;
    const [best] = ofType.toSorted((a, b) => shared(b) - shared(a));
    if (best && (ofType.length === 1 || shared(best) > 0)) matches.set(name, best);
  }
  return matches;
}
