/** Lines are packed into groups of up to this size. A longer line is a group of its own. */
const GROUP_CHARS = 16_000;
/** A line is split here, so that output with no newline needs bounded memory. */
const MAX_LINE_CHARS = 1_000_000;

/** Cuts a stream into groups of lines. The cuts depend on the text alone, never on how it arrived. */
export class LineGroups {
  #pending = "";

  /** The groups that this text completes. */
  *add(text: string): Generator<string> {
    this.#pending += text;
    for (let end = groupEnd(this.#pending); end > 0; end = groupEnd(this.#pending)) {
      const group = this.#pending.slice(0, end);
      this.#pending = this.#pending.slice(end);
      yield group;
    }
  }

  /** The last group, which may end in half a line. */
  get rest(): string {
    return this.#pending;
  }
}

/** Where the first group ends, or 0 while more text could still change that. */
function groupEnd(text: string): number {
  if (text.length <= GROUP_CHARS) return 0;
  const lineEnd = text.lastIndexOf("\n", GROUP_CHARS - 1) + 1 || text.indexOf("\n") + 1;
  if (lineEnd > 0 && lineEnd <= MAX_LINE_CHARS) return lineEnd;
  if (text.length <= MAX_LINE_CHARS) return 0;
  const splitsPair = (text.codePointAt(MAX_LINE_CHARS - 1) ?? 0) > 0xffff;
  return splitsPair ? MAX_LINE_CHARS - 1 : MAX_LINE_CHARS;
}
