const CUT_MARK = " [cut]";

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
 * so a reply may speak of a tag before it uses it.
 */
export function readTag(reply: string, name: string): Tagged {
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
  return text.slice(0, maxChars - CUT_MARK.length).replace(/[\uD800-\uDBFF]$/, "") + CUT_MARK;
}
