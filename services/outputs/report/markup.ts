/** HTML that is already safe. Only the `html` tag makes one. */
export interface Markup {
  readonly source: string;
}

type Part = Markup | string | number | false | undefined | Part[];

function sourceOf(part: Part): string {
  if (part === false || part === undefined) return "";
  if (Array.isArray(part)) return part.map(sourceOf).join("");
  if (typeof part === "object") return part.source;
  if (typeof part === "number") return String(Number(part.toFixed(2)));
  return part
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template in which every string that is put in stays text. */
export function html(literals: TemplateStringsArray, ...parts: Part[]): Markup {
  return { source: literals.map((literal, index) => literal + sourceOf(parts[index])).join("") };
}
