// Runs of words that two texts share, whatever their letter case, punctuation and line breaks.
import { sum } from "../../base/lists.ts";

export const MIN_QUOTED_WORDS = 16;
/** Programs share more by chance. */
export const MIN_QUOTED_WORDS_IN_CODE = 30;
const WORDS_IN_PHRASE = 6;
const MIN_DISTINCT_WORDS = 8;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(`[${UNSPACED}]|[^\\s,;|${UNSPACED}]+`, "gu");
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
const FLAG = /^--?[a-z]/i;

interface Word {
  plain: string;
  start: number;
  end: number;
}

/** A path counts as one word and a flag as none, so that a command is never long. */
function* wordsIn(text: string): Generator<Word> {
  for (const { 0: written, index } of text.matchAll(WORD)) {
    const plain = FLAG.test(written) ? "" : written.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
    if (plain) yield { plain, start: index, end: index + written.length };
  }
}

const phraseKey = (words: string[]) => `phrase ${words.join(" ")}`;

/** A piece of an edit, cut into overlapping phrases. */
export class Quotable {
  readonly words: Word[];
  /** The key of the phrase that begins at each word. */
  readonly phrases: string[];

  constructor(readonly text: string) {
    this.words = [...wordsIn(text)];
    const plain = this.words.map((word) => word.plain);
    this.phrases = plain.slice(WORDS_IN_PHRASE - 1).map((_, at) => phraseKey(plain.slice(at, at + WORDS_IN_PHRASE)));
  }

  /** Its longest stretches of at least `minWords` in which `isQuoted` holds for every phrase. */
  quotations(isQuoted: (key: string) => boolean, minWords: number): string[] {
    const found: string[] = [];
    let from = 0;
    for (let at = 0; at <= this.phrases.length; at += 1) {
      const phrase = this.phrases[at];
      if (phrase !== undefined && isQuoted(phrase)) continue;
      const words = at > from ? this.words.slice(from, at + WORDS_IN_PHRASE - 1) : [];
      from = at + 1;
      // Where no spaces are written, two characters make about a word.
      const length = sum(words.map(({ plain }) => (IS_UNSPACED.test(plain) ? 0.5 : 1)));
      if (length >= minWords && new Set(words.map(({ plain }) => plain)).size >= MIN_DISTINCT_WORDS)
        found.push(this.text.slice(words[0]?.start, words.at(-1)?.end));
    }
    return found;
  }
}

/** Calls `found` with the key of each phrase of the text that has only words of `vocabulary`. */
export function eachPhrase(text: string, vocabulary: Set<string>, found: (key: string) => void): void {
  let window: string[] = [];
  for (const { plain } of wordsIn(text)) {
    if (!vocabulary.has(plain)) window = [];
    else if (window.push(plain) > WORDS_IN_PHRASE) window.shift();
    if (window.length === WORDS_IN_PHRASE) found(phraseKey(window));
  }
}
