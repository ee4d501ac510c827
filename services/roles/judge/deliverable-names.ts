import { posix } from "node:path";

const folded = (path: string) => posix.basename(path).normalize().toLowerCase();
const extensionOf = (path: string) => posix.extname(folded(path));
const stemOf = (path: string) => posix.parse(folded(path)).name;
const wordsOf = (path: string) => stemOf(path).split(/[-_ ]+/);

const ofType = (name: string, paths: string[]) =>
  paths.filter((path) => extensionOf(path) === extensionOf(name) && stemOf(path) !== "output");

/** The surest first. Each is tried for every name before the next is, so that a guess cannot take another name's file. */
const WAYS: ((name: string, unused: string[]) => string | undefined)[] = [
  (name, unused) => unused.find((path) => path === name),
  (name, unused) => unused.find((path) => folded(path) === folded(name)),
  (name, unused) => {
    const shared = (path: string) => wordsOf(path).filter((word) => wordsOf(name).includes(word)).length;
    return ofType(name, unused)
      .filter(shared)
      .sort((a, b) => shared(b) - shared(a))[0];
  },
  (name, unused) => {
    const [only, other] = ofType(name, unused);
    return other ? undefined : only;
  },
];

/** Finds the file that was meant for each name a rubric uses. */
export function matchDeliverables(names: string[], paths: string[]): Map<string, string> {
  const matches = new Map<string, string>();
  for (const way of WAYS) {
    for (const name of names.filter((name) => !matches.has(name))) {
      const used = [...matches.values()];
      const found = way(
        name,
        paths.filter((path) => !used.includes(path)),
      );
      if (found) matches.set(name, found);
    }
  }
  return matches;
}
