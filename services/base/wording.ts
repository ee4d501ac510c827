const MAX_NAME_CHARS = 200;

/** The same digits in every locale, since prompts must not vary by machine. */
export function figure(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}

/** The first few of some names, and how many more there are. */
export function someOf(names: string[], most: number): string {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${figure(more)} more` : "");
}

/** The start of a text, never ending on half a character. */
export function startOf(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : text.slice(0, maxChars).replace(/[\ud800-\udbff]$/, "");
}

/** The same, with an ellipsis after it where there was more. */
export function cutShort(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${startOf(text, maxChars)}…`;
}

/** Someone else's text as part of one of our lines, where it cannot start a heading or an item of its own. */
export function oneLine(text: string, maxChars = MAX_NAME_CHARS): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length <= maxChars ? line : `${startOf(line, maxChars - 1)}…`;
}

/** Someone else's text as a Markdown code block. Unlike a fence, nothing in the text can close it. */
export function indented(text: string): string {
  const lines = text.replaceAll("\0", "␀").replace(/\r?\n$/, "");
  return `    ${lines.replace(/\r\n?|\n/g, "\n    ")}\n`;
}

export function benchmarkText({ name, revision }: { name: string; revision: string | null }): string {
  return oneLine(`${name} at ${revision === null ? "an unknown revision" : `revision ${revision}`}`);
}

/** One paragraph, or none for no items. */
export function headedList(heading: string, items: string[]): string[] {
  return items.length > 0 ? [[heading, ...items].join("\n- ")] : [];
}
