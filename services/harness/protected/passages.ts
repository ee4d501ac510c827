// The passages that a harness's owner has marked as protected.
import { readFrontMatter } from "../front-matter.ts";

const OPENING = "<!-- harness2: protect -->";
const CLOSING = "<!-- harness2: end protect -->";

/** In any letter case and spacing, and with a remark. One between backticks is only spoken of. */
const MARKER =
  /(?<!`)<![-–—]{1,3}\s{0,20}(\/)?harness ?[2²][\s:]{0,20}(end[\s_-]{0,20}|\/)?protect(?:ed)?\b([\s_-]{1,20}end(?=\s*[-–—]))?[^<>]{0,200}?[-–—]>/gi;
const FENCE = /^[ \t>]*(`{3,}|~{3,})(.*)/;
const IN_PROSE = /`[^`]*`|<!--|-->/g;
const IN_CODE = /"""|'''|(?<!\S)\/\*|\*\//g;

export interface Passage {
  start: number;
  end: number;
  /** With its markers. */
  text: string;
  body: string;
}

/** `text` is plain. A passage that is never closed runs to its end. */
export function passagesIn(text: string): { passages: Passage[]; fault?: string } {
  const passages: Passage[] = [];
  let open: RegExpExecArray | undefined;
  let fault: string | undefined;
  const close = ({ index: start, 0: marker }: RegExpExecArray, bodyEnd: number, end: number) =>
    passages.push({ start, end, text: text.slice(start, end), body: text.slice(start + marker.length, bodyEnd) });
  const lineOf = ({ index }: RegExpExecArray) => text.slice(0, index).split("\n").length;
  const unclosed = (marker: RegExpExecArray) =>
    `the protected passage that begins on line ${lineOf(marker)} is not closed; put ${CLOSING} after its last line`;
  for (const marker of text.matchAll(MARKER)) {
    if (!marker.slice(1).some(Boolean)) {
      if (open) fault ??= unclosed(open);
      open ??= marker;
    } else if (open) {
      close(open, marker.index, marker.index + marker[0].length);
      open = undefined;
    } else {
      fault ??= `line ${lineOf(marker)} ends a protected passage that nothing began; put ${OPENING} before its first line`;
    }
  }
  if (open) close(open, text.length, text.length);
  return { passages, fault: fault ?? (open && unclosed(open)) };
}

/** Each passage with what surrounds it, since the same words in a comment or a code block bind nobody. */
export function standingsIn(path: string, text: string): string[] {
  const { passages } = passagesIn(text);
  if (passages.length === 0) return [];
  const isProse = /\.(?:mdx?|markdown|txt)$/i.test(path);
  const { fields, body } = readFrontMatter(text);
  // A rule with `paths` is loaded only for those.
  const scope = isProse ? fields.paths : undefined;
  const enclosureAfter = isProse ? proseReader() : codeReader();
  let read = 0;
  return passages.map(({ start, text: whole }) => {
    const lineStart = text.lastIndexOf("\n", start) + 1;
    const lead = text.slice(lineStart, start);
    const enclosure = enclosureAfter(text.slice(read, start));
    read = start;
    const isInFrontMatter = isProse && start < text.trimEnd().length - body.trim().length;
    const isSetOff = isProse && /^(?: {4}|\t| *>)|~~|`/.test(lead.replace(/`[^`]+`|~~[^~]+~~/g, ""));
    return JSON.stringify([whole, enclosure, isInFrontMatter, isSetOff, scope]);
  });
}

/** Is given a text piece by piece, and says what is open after each. */
type Reader = (piece: string) => string | undefined;

function proseReader(): Reader {
  let fence: string | undefined;
  let inComment = false;
  return (piece) => {
    for (const line of piece.split("\n")) {
      const [, bar, rest = ""] = FENCE.exec(line) ?? [];
      if (fence) fence = bar?.startsWith(fence) && rest.trim() === "" ? undefined : fence;
      else if (bar && !inComment && !rest.includes("`")) fence = bar;
      else for (const [sign] of line.matchAll(IN_PROSE)) inComment = sign[0] === "`" ? inComment : sign === "<!--";
    }
    return fence ? "fence" : inComment ? "comment" : undefined;
  };
}

function codeReader(): Reader {
  let closer: string | undefined;
  return (piece) => {
    for (const [sign] of piece.matchAll(IN_CODE)) {
      if (closer) closer = sign === closer ? undefined : closer;
      else if (sign !== "*/") closer = sign === "/*" ? "*/" : sign;
    }
    return closer;
  };
}
