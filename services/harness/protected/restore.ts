import { isDeepStrictEqual } from "node:util";
import type { Files } from "../../base/blobs/folder.ts";
import { oneLine } from "../../base/wording.ts";
import { importsIn } from "../layouts/named-files.ts";
import { placeOf } from "../layouts/places.ts";
import { joinInstructions } from "../layouts/sections.ts";
import { originOf } from "../origin.ts";
import { briefly } from "../problems.ts";
import { savedLike } from "../saved-text.ts";
import { ALWAYS_ON_PATHS, PROJECT_FOLDER } from "../surface.ts";
import { changedPaths, sameBytes, savedText, textAt } from "../texts.ts";
import { type Passage, passagesIn, standingsIn } from "./passages.ts";
import { protectedMatcher, protectedPaths } from "./protection.ts";

/** Fewer may be written again by chance. */
const MIN_COPIED_CHARS = 40;
const MAX_SHOWN_CHARS = 60;
const OUT_OF_FORCE = "is out of force where it stands, as in a comment, a code block or under other `paths`";

const unwrapped = (text: string) => text.replace(/\s+/g, " ").trim();
const named = ({ body }: Passage) => `the protected passage “${oneLine(body, MAX_SHOWN_CHARS)}”`;
const standsAlike = (path: string, was: string, is: string) =>
  isDeepStrictEqual(standingsIn(path, was).sort(), standingsIn(path, is).sort());

/**
 * The edit with all that is protected put back as `start` has it, and a problem for each file where it was not. A repair
 * is shown only this, so it could not put anything back by itself.
 */
export function restoreProtected(edit: Files, start: Files, globs: string[]): { files: Files; problems: string[] } {
  const isProtected = protectedMatcher(start, globs);
  const { whole, inPart } = protectedPaths(start, globs);
  const passages = [...whole, ...inPart].flatMap((path) => passagesIn(textAt(start, path)).passages);
  const lostImport = importGuard(start, [...whole, ...inPart]);
  const files = new Map(edit);
  const problems: string[] = [];
  const undo = (path: string, problem: string) => {
    const was = start.get(path);
    if (was) files.set(path, was);
    else files.delete(path);
    problems.push(`${briefly(path)}: ${problem}; all changes to this file have been undone`);
  };
  const isChanged = (path: string) => !sameBytes(start.get(path), files.get(path));

  for (const path of changedPaths(start, edit)) {
    if (isProtected(path)) {
      undo(path, "is protected by its owner, so an edit may not add, change or remove it");
      continue;
    }
    const [was, is] = [textAt(start, path), textAt(edit, path)];
    const faultIn = (text: string) => passageFault(path, was, text, passages) ?? lostImport(path, was, text);
    const fault = faultIn(is);
    if (!fault) continue;
    const mended = withPassagesOf(was, is);
    if (faultIn(mended) || mended.trim() === "") undo(path, fault);
    else {
      files.set(path, Buffer.from(savedLike(savedText(start.get(path)), mended)));
      problems.push(`${briefly(path)}: ${fault}; that has been undone, and the file's other changes are kept`);
    }
  }
  // The solver reads these as one text, so a code block that one of them leaves open takes in the next.
  const marked = originOf(start)?.marked;
  const joined = (harness: Files) =>
    joinInstructions(new Map(ALWAYS_ON_PATHS.map((path) => [path, textAt(harness, path)])), marked);
  if (passages.length > 0 && !standsAlike("system.md", joined(start), joined(files))) {
    for (const path of ALWAYS_ON_PATHS.filter(isChanged))
      undo(path, "the always-on files are read as one text, in which a protected passage is changed or out of force");
  }
  return { files, problems };
}

function passageFault(path: string, was: string, is: string, all: Passage[]): string | undefined {
  const [before, after] = [passagesIn(was), passagesIn(is)];
  const extra = [...after.passages];
  for (const passage of before.passages) {
    const at = extra.findIndex(({ text }) => text === passage.text);
    if (at < 0) return `${named(passage)} must stay in this file word for word, with its markers`;
    extra.splice(at, 1);
  }
  const [wordsBefore, wordsAfter] = [unwrapped(was), unwrapped(is)];
  const copied = all.find(({ body, text }) => {
    const words = unwrapped(body);
    if (extra.some((other) => other.text === text)) return true;
    return words.length >= MIN_COPIED_CHARS && wordsAfter.split(words).length > wordsBefore.split(words).length;
  });
  if (copied) return `${named(copied)} may not be copied, or moved to another file`;
  if (extra.length > 0 || (after.fault && !before.fault)) return "only the harness's owner may mark text as protected";
  const standings = new Set(standingsIn(path, is));
  const moved = before.passages[standingsIn(path, was).findIndex((standing) => !standings.has(standing))];
  return moved && `${named(moved)} ${OUT_OF_FORCE}`;
}

/** `text`, with the passages of `before` in place of its own. */
function withPassagesOf(before: string, text: string): string {
  const originals = passagesIn(before).passages;
  const { passages, fault } = passagesIn(text);
  if (fault) return text;
  return passages.reduceRight(
    (rest, { start, end }, at) => rest.slice(0, start) + (originals[at]?.text ?? "") + rest.slice(end),
    text,
  );
}

/** A file that is in force by an `@` import is so only as long as each import on the way to it stays. */
function importGuard(start: Files, guarded: string[]): (path: string, was: string, is: string) => string | undefined {
  const origin = originOf(start);
  if (!origin || guarded.length === 0) return () => undefined;
  const imports = (path: string, text: string) =>
    importsIn(placeOf(origin, path), text.replace(/<!--[\s\S]*?(?:-->|$)/g, ""));
  const importers = [...start.keys()]
    .filter((path) => path.endsWith(".md") && (ALWAYS_ON_PATHS.includes(path) || path.startsWith(PROJECT_FOLDER)))
    .map((path) => ({ place: placeOf(origin, path), imported: imports(path, textAt(start, path)) }));
  const needed = new Set(guarded.map((path) => placeOf(origin, path)));
  // A set's loop also visits what it adds.
  for (const place of needed) for (const each of importers) if (each.imported.includes(place)) needed.add(each.place);
  return (path, was, is) => {
    const kept = imports(path, is);
    const lost = imports(path, was).find((place) => needed.has(place) && !kept.includes(place));
    return lost && `must go on importing ${briefly(lost)}, which brings in protected text`;
  };
}
