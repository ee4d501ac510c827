// Text that stays text in GitHub's Markdown. A backslash is not enough there, since mentions, references and emoji are
// found after the Markdown is rendered. Only code is left alone, so a word that could mean anything is set as code.

/** Control characters, and those that reorder a line. */
const STEERING = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const PLAIN_WORD = /^[\p{L}\p{M}\p{N}"'(),./;%$+=±-]*:?$/u;
/** Dollar signs around anything but a sum would be set as a formula. */
const FORMULA = /\$(?!\d)/;
/** An address, an issue and a commit, which need no other character. */
const LINKED = /www\.|gh-\d|[\da-f]{7}/i;
/** What would begin a list or a rule, or underline a heading. */
const BLOCK_MARK = /^(\d*)([.)](?= |$)|[-+=](?!\d))/;
/** The sentence's punctuation around a word, which is no part of its code. */
const PUNCTUATED = /^(\(?)(.*?[\p{L}\p{N}])([),.:;]{0,3})$/u;

function code(word: string): string {
  const longest = (word.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, padding] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return fence + padding + word + padding + fence;
}

function wordOf(word: string): string {
  const isPlain = PLAIN_WORD.test(word) && !LINKED.test(word) && !FORMULA.test(word);
  if (isPlain) return word.replaceAll("$", "\\$");
  const [, opening = "", core = word, closing = ""] = PUNCTUATED.exec(word) ?? [];
  return opening + code(core) + closing;
}

/** The text as one line, fit for a paragraph, a heading, a list's item or a table's cell. */
export function markdownText(text: string): string {
  const line = text.replace(/\s+/g, " ").trim().replace(STEERING, "\ufffd");
  // A bar ends a cell even within code.
  return line
    .replace(/[^ |]+/g, wordOf)
    .replaceAll("|", "\\|")
    .replace(BLOCK_MARK, "$1\\$2");
}

/** The first row is the head. */
export function markdownTable([head = [], ...rows]: string[][]): string[] {
  const line = (cells: string[]) => `| ${cells.map(markdownText).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)];
}
