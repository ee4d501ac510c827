import { startOf } from "../base/wording.ts";

const CUT_MARK = " [cut]";

/** Either end of a draft, as open models spell it where their server does not set the reasoning apart. */
const MARK = String.raw`(?:</? {0,3}(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning) {0,3}>|\[/?THINK\]|◁/?think▷)`;
const MENTIONS = [
  /^```[^`\n]*\n[\s\S]*?^```|`[^`\n]+`/.source,
  `["'“‘]${MARK}["'”’]`,
  String.raw`${MARK} (?:tag|block|token|marker|section)s?\b`,
  // A field with no other tag in it, as in `<reason>It begins with <think>.</reason>`.
  String.raw`(?!${MARK})<(?<field>[a-z]+)>[^<]*(?:(?:<(?![/a-z])|(?=${MARK})<)[^<]*)*</\k<field>>`,
];
const MENTION_OR_MARK = new RegExp([...MENTIONS, `(?<mark>${MARK})`].join("|"), "gim");
const ANY_MARK = new RegExp(`(?<mark>${MARK})`, "gi");

function nextMark(reply: string, pattern: RegExp, from: number) {
  pattern.lastIndex = from;
  for (let found = pattern.exec(reply); found; found = pattern.exec(reply)) {
    const mark = found.groups?.mark;
    // Only in capitals, since `[think]` may be the text of a link.
    if (!mark || (mark.startsWith("[") && !mark.includes("THINK"))) continue;
    return { start: found.index, end: pattern.lastIndex, closes: mark.includes("/") };
  }
  return undefined;
}

/**
 * The reply less what a model thought aloud. A draft that is never closed runs to the end, and one that is only closed
 * began at the start, where a chat template opened it. A mark that the reply only speaks of stays.
 */
export function withoutDrafts(reply: string): string {
  let kept = "";
  let from = 0;
  for (let mark = nextMark(reply, MENTION_OR_MARK, 0); mark; mark = nextMark(reply, MENTION_OR_MARK, from)) {
    kept = mark.closes ? "" : kept + reply.slice(from, mark.start);
    while (mark && !mark.closes) mark = nextMark(reply, ANY_MARK, mark.end);
    if (!mark) return kept;
    from = mark.end;
  }
  return kept + reply.slice(from);
}

export interface Tagged {
  /** The distinct, trimmed, non-empty texts between a pair of tags, in order. */
  values: string[];
  /** What follows a last tag that was never closed. */
  unclosed?: string;
  /** The reply less the pairs and what they hold. */
  outside: string;
}

/**
 * Reads `<name>…</name>` in one pass, in any letter case. A closing tag pairs with the nearest opening one,
 * so a reply may speak of a tag before it uses it. Drafts are not read.
 */
export function readTag(whole: string, name: string): Tagged {
  const reply = withoutDrafts(whole);
  const values = new Set<string>();
  const outside: string[] = [];
  let opening: { start: number; end: number } | undefined;
  let lastPairEnd = 0;
  for (const tag of reply.matchAll(new RegExp(`<(/?) {0,3}${name} {0,3}>`, "gi"))) {
    const end = tag.index + tag[0].length;
    if (!tag[1]) opening = { start: tag.index, end };
    else if (opening) {
      values.add(reply.slice(opening.end, tag.index).replaceAll("\r\n", "\n").trim());
      outside.push(reply.slice(lastPairEnd, opening.start));
      [opening, lastPairEnd] = [undefined, end];
    }
  }
  values.delete("");
  outside.push(reply.slice(lastPairEnd));
  return { values: [...values], unclosed: opening && reply.slice(opening.end), outside: outside.join("\n") };
}

/** At most `maxChars` long, with the cut marked and no character split. */
export function cutTo(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return startOf(text, maxChars - CUT_MARK.length) + CUT_MARK;
}
