// Finds what an edit has taken from tasks. The edit is small, so it is indexed, and the tasks' texts pass by once.
import { setImmediate } from "node:timers/promises";
import type { Files } from "../../base/blobs/folder.ts";
import { PROGRAM } from "../layouts/named-files.ts";
import { isScript } from "../surface.ts";
import { textsOf } from "../texts.ts";
import { distinctiveFigures, eachFigure, familyOf, type Mention } from "./figures.ts";
import { eachName, eachPlainWord, eachWord, possibleNames, possibleNamesInPath } from "./names.ts";
import { type NewText, newTextOf } from "./new-text.ts";
import { eachPhrase, MIN_QUOTED_WORDS, MIN_QUOTED_WORDS_IN_CODE, Quotable } from "./quotations.ts";

export const MAX_START_CHARS = 2_000_000;
/** A value is a convention, which an edit may repeat, once this share of the tasks hold it, and at least three or both of two. */
const SHARE_OF_A_CONVENTION = 0.25;
const TASKS_OF_A_CONVENTION = 3;
/** A file that holds this share of all figures of one shape holds any of them by chance. */
const CROWDED_SHARE = 0.1;
const STRING = /"[^"\n]{1,200}"|'[^'\n]{1,200}'/g;

export interface TaskText {
  /** `given` is what a harness may repeat: the request, files' names and tables' headers. */
  kind: "given" | "data" | "code";
  text: string;
}

export interface Taken {
  path: string;
  kind: "value" | "quotation";
  /** As the edit writes it. */
  text: string;
}

interface Piece extends NewText {
  mentions: Mention[];
  quotable: Quotable;
}

/** The keys that an edit has, and the words of its phrases. */
interface Sought {
  keys: Set<string>;
  vocabulary: Set<string>;
}

function pieceOf(fresh: NewText): Piece {
  const { path, isAdded, text } = fresh;
  const ofPath = isAdded ? [...distinctiveFigures(path), ...possibleNamesInPath(path)] : [];
  const mentions = [...ofPath, ...distinctiveFigures(text), ...possibleNames(text)];
  return { ...fresh, mentions, quotable: new Quotable(text) };
}

function keysGiven(text: string, { keys, vocabulary }: Sought, into: Set<string>): void {
  const found = (key: string) => keys.has(key) && into.add(key);
  eachFigure(text, found);
  for (const figure of distinctiveFigures(text)) figure.keys.forEach(found);
  eachWord(text, found);
  eachPhrase(text, vocabulary, found);
}

function keysHeld({ kind, text }: TaskText, { keys, vocabulary }: Sought, into: Set<string>): void {
  const found = (key: string) => keys.has(key) && into.add(key);
  const families = new Map<string, Set<string>>();
  const figures = new Set<string>();
  const foundFigure = (key: string) => {
    const name = familyOf(key)?.name;
    if (name) families.set(name, (families.get(name) ?? new Set<string>()).add(key));
    if (keys.has(key)) figures.add(key);
  };
  const isCode = kind === "code";
  const data = isCode ? (text.match(STRING) ?? []).join("\n") : text;
  eachFigure(data, foundFigure);
  if (isCode) eachFigure(text, foundFigure, { takesIds: false });
  for (const key of figures) {
    const family = familyOf(key);
    if (!family || (families.get(family.name)?.size ?? 0) <= CROWDED_SHARE * family.size) found(key);
  }
  eachName(data, found, { takesCells: !isCode });
  eachPhrase(text, vocabulary, found);
}

/** The keys that belong to few tasks, and not to those tasks' requests. */
async function keysOfTasks(tasks: AsyncIterable<TaskText>[], sought: Sought): Promise<Set<string>> {
  const own = new Set<string>();
  const plainWords = new Set<string>();
  const holders = new Map<string, number>();
  for (const texts of tasks) {
    const [given, held] = [new Set<string>(), new Set<string>()];
    for await (const each of texts) {
      if (each.kind === "given") keysGiven(each.text, sought, given);
      else keysHeld(each, sought, held);
      if (each.kind === "data") eachPlainWord(each.text, (key) => sought.keys.has(key) && plainWords.add(key));
      // A worker's heartbeats must get their turn.
      await setImmediate();
    }
    for (const key of held) if (!given.has(key)) own.add(key);
    for (const key of new Set([...given, ...held])) holders.set(key, (holders.get(key) ?? 0) + 1);
  }
  const least = tasks.length === 2 ? 2 : TASKS_OF_A_CONVENTION;
  const many = Math.max(least, SHARE_OF_A_CONVENTION * tasks.length);
  return new Set([...own].filter((key) => !plainWords.has(key) && (holders.get(key) ?? 0) < many));
}

/** The files that the edit touched come first, since what it moves or rewords is in them. */
function keysOfStart(start: Files, edit: Files, pieces: Piece[], sought: Sought): Set<string> {
  const changed = new Set(pieces.map(({ path }) => path));
  const rank = ([path]: [string, string]) => (changed.has(path) || !edit.has(path) ? 0 : 1);
  const held = new Set<string>();
  let left = MAX_START_CHARS;
  for (const [path, text] of [...textsOf(start)].sort((a, b) => rank(a) - rank(b))) {
    keysGiven(`${path}\n${text.slice(0, left)}`, sought, held);
    left = Math.max(0, left - text.length);
  }
  return held;
}

/** Each value is listed once for a file. No task is read unless the edit has new text. */
export async function takenFromTasks(start: Files, edit: Files, tasks: AsyncIterable<TaskText>[]): Promise<Taken[]> {
  const pieces = newTextOf(start, edit).map(pieceOf);
  const sought = {
    keys: new Set(
      pieces.flatMap(({ mentions, quotable }) => [mentions.flatMap(({ keys }) => keys), quotable.phrases].flat()),
    ),
    vocabulary: new Set(pieces.flatMap(({ quotable }) => quotable.words.map(({ plain }) => plain))),
  };
  if (sought.keys.size === 0) return [];
  const taken = await keysOfTasks(tasks, sought);
  if (taken.size === 0) return [];
  for (const key of keysOfStart(start, edit, pieces, sought)) taken.delete(key);

  const firstWritten = new Map<string, string>();
  return pieces.flatMap(({ path, mentions, quotable }) => {
    const values = new Set<string>();
    for (const { text, keys } of mentions) {
      const matched = keys.filter((key) => taken.has(key));
      if (matched.length === 0) continue;
      // One value in two spellings is one value.
      const written = firstWritten.get(matched[0] ?? "") ?? text;
      for (const key of matched) if (!firstWritten.has(key)) firstWritten.set(key, written);
      values.add(written);
    }
    const minWords = isScript(path) || PROGRAM.test(path) ? MIN_QUOTED_WORDS_IN_CODE : MIN_QUOTED_WORDS;
    const quotations = quotable.quotations((key) => taken.has(key), minWords);
    return [
      ...quotations.map((text): Taken => ({ path, kind: "quotation", text })),
      ...[...values].map((text): Taken => ({ path, kind: "value", text })),
    ];
  });
}
