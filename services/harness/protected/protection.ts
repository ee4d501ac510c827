// What a harness's owner has put beyond the reach of edits.
import { closest } from "fastest-levenshtein";
import type { Files } from "../../base/blobs/folder.ts";
import { globMatcher } from "../../base/globs.ts";
import { refusal } from "../../base/refusal.ts";
import { oneLine } from "../../base/wording.ts";
import { carriedIn } from "../carried.ts";
import { ORIGINAL_NAMES } from "../layouts/layouts.ts";
import { placeOf } from "../layouts/places.ts";
import { originOf } from "../origin.ts";
import { plain } from "../saved-text.ts";
import { ALWAYS_ON_PATHS, ORIGIN_PATH } from "../surface.ts";
import { textsOf } from "../texts.ts";
import { passagesIn } from "./passages.ts";

/** Every name that a user may know a file by. The first is the one in their own folder. */
function namesIn(harness: Files): (path: string) => [string, ...string[]] {
  const origin = originOf(harness);
  const aliases = Object.entries(origin?.links ?? ORIGINAL_NAMES);
  return (path) => {
    const place = origin ? placeOf(origin, path) : path;
    return [place, path, `harness/${path}`, ...aliases.flatMap(([alias, target]) => (target === place ? alias : []))];
  };
}

/** It also tells of a file that the harness does not have yet. */
export function protectedMatcher(harness: Files, globs: string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const [matches, namesOf] = [globMatcher(globs, { ignoresCase: true }), namesIn(harness)];
  return (path) => path !== ORIGIN_PATH && namesOf(path).some(matches);
}

/** Paths in the harness. `whole` includes always-on files that are not there, and so cannot be added. */
export function protectedPaths(harness: Files, globs: string[]): { whole: string[]; inPart: string[] } {
  const isProtected = protectedMatcher(harness, globs);
  const isMarked = (text: string) => passagesIn(text).passages.length > 0;
  return {
    whole: [...new Set([...ALWAYS_ON_PATHS, ...harness.keys()])].filter(isProtected),
    inPart: [...textsOf(harness)].flatMap(([path, text]) => (!isProtected(path) && isMarked(text) ? path : [])),
  };
}

/** Refuses protection that would not hold what its owner meant. */
export function checkProtection(harness: Files, globs: string[]): void {
  const [namesOf, isCarried] = [namesIn(harness), carriedIn(harness)];
  const paths = [...harness.keys()].filter((path) => path !== ORIGIN_PATH);
  for (const glob of globs) {
    if (paths.some(protectedMatcher(harness, [glob]))) continue;
    const nearest = closest(
      glob,
      paths.map((path) => namesOf(path)[0]),
    );
    const fix = `name one from the harness's top, such as ${oneLine(nearest)}, or remove it`;
    throw refusal("protect", `"${oneLine(glob)}" matches no file of the harness; ${fix}`);
  }
  const marked = originOf(harness)?.marked;
  for (const [path, text] of textsOf(harness)) {
    const fault = !isCarried(path) && passagesIn(plain(text)).fault;
    if (!fault) continue;
    const place = `the harness's ${oneLine(namesOf(path)[0])}`;
    if (marked === undefined || !ALWAYS_ON_PATHS.includes(path)) throw refusal(place, fault);
    // Only the whole file has the lines that the user sees.
    const across = "a protected passage crosses the edge of a marked section; close it on the side where it begins";
    throw refusal(place, passagesIn(plain(marked)).fault ?? across);
  }
}
