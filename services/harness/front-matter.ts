import { Lexer, parse } from "yaml";
import { z } from "zod";
import { tryParse } from "../base/failures.ts";
import { Mapping } from "../base/parsing/mapping.ts";
import { messageOf } from "../base/user-error.ts";
import { MAX_DESCRIPTION_CHARS, MAX_FRONT_MATTER_CHARS } from "./limits.ts";
import { briefly } from "./problems.ts";
import { plain } from "./saved-text.ts";

const FENCE = /^---[ \t]*$/;
/** Room for about 50 fields. Thousands of nested lists exhaust the parser's stack, which can end the process. */
const MAX_YAML_TOKENS = 256;
/** The same guard for a user's own file. A larger field is taken as text. */
const MAX_OWN_YAML_TOKENS = 1_000;
/** Blank lines are no tokens, and each still takes the parser time. */
const MAX_OWN_YAML_LINES = 10_000;
const HEAD = /^(\s*---[ \t]*\n)([\s\S]*?)^(---[ \t]*(?:\n|$))/my;
const NEEDS_DESCRIPTION = "front matter needs a description: text that says when to use this";
const Fields = z.object(
  {
    name: z.string("name in the front matter must be text").optional(),
    description: z
      .string(NEEDS_DESCRIPTION)
      .trim()
      .min(1, NEEDS_DESCRIPTION)
      .max(MAX_DESCRIPTION_CHARS, `shorten the description to at most ${MAX_DESCRIPTION_CHARS} characters`),
  },
  NEEDS_DESCRIPTION,
);

/** Front matter may spell it as text, such as `yes`. */
export const Flag = z.union([z.boolean(), z.coerce.string().pipe(z.stringbool())]);

export type FrontMatter = z.infer<typeof Fields> & { body: string };

/** The strict reading that a new skill or subagent must pass, so that every agent loads it. */
export function parseFrontMatter(text: string): FrontMatter | { problems: string[] } {
  const lines = plain(text).trimStart().split("\n");
  const end = lines.findIndex((line, index) => index > 0 && FENCE.test(line));
  if (!FENCE.test(lines[0] ?? "") || end < 0) {
    return { problems: ["has no front matter; begin with a line ---, then name: and description:, then a line ---"] };
  }
  // The opening fence stays, so that the parser's line numbers are the file's.
  const source = lines.slice(0, end).join("\n");
  if (source.length > MAX_FRONT_MATTER_CHARS) {
    return { problems: [`shorten the front matter to at most ${MAX_FRONT_MATTER_CHARS} characters`] };
  }
  if (/^[\w-]+:\u00a0/m.test(source)) {
    return { problems: ["front matter has a no-break space after a colon; type an ordinary space in its place"] };
  }
  if (tokensIn(source) > MAX_YAML_TOKENS) {
    return { problems: ["simplify the front matter; a name and a description are all that it needs"] };
  }
  try {
    // In the failsafe schema every value is text, so a skill may be named 1040 or 007.
    const fields = Fields.safeParse(parse(source, { schema: "failsafe", customTags: ["null"], logLevel: "error" }));
    if (!fields.success) return { problems: fields.error.issues.map((issue) => issue.message) };
    return {
      ...fields.data,
      body: lines
        .slice(end + 1)
        .join("\n")
        .trim(),
    };
  } catch (error) {
    const reason = briefly(messageOf(error).replace(/:?\n.*/s, ""));
    return { problems: [`front matter is not valid YAML (${reason}); put quotes around a value that holds a colon`] };
  }
}

function tokensIn(source: string): number {
  return [...new Lexer().lex(source)].filter((token) => token.trim()).length;
}

export interface SplitFile {
  /** The two fences with their line breaks. Both are empty when there is no front matter. */
  open: string;
  close: string;
  /** Each top-level field with the lines below it, and each comment, by its key or its text. */
  sources: Map<string, string>;
  rest: string;
}

export function splitFrontMatter(saved: string): SplitFile {
  const text = plain(saved);
  const [whole = "", open = "", head = "", close = ""] = new RegExp(HEAD).exec(text) ?? [];
  const sources = new Map<string, string>();
  for (const source of head.split(/^(?=[^\s-])/m).filter(Boolean)) {
    // The look back tries a run of blanks once, and not from each of them.
    const key = /^["']?([^#:\n]+?)["']?(?<![ \t])[ \t]*:/.exec(source)?.[1] ?? source;
    sources.set(key, (sources.get(key) ?? "") + source);
  }
  return { open, close, sources, rest: text.slice(whole.length) };
}

export function joinFrontMatter({ open, close, sources, rest }: SplitFile): string {
  return sources.size === 0 && !open
    ? rest
    : `${open || "---\n"}${[...sources.values()].join("")}${close || "---\n"}${rest}`;
}

/** Never fails. Agents take a value that is not valid YAML, such as one with a colon in it, as plain text. */
export function readFrontMatter(text: string): { fields: Record<string, unknown>; body: string } {
  const { sources, rest } = splitFrontMatter(text);
  const asText = (source: string) =>
    source
      .replace(/^[^:]*:/, "")
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean)
      .join(" ");
  const fields =
    yamlMapping([...sources.values()].join("")) ??
    Object.fromEntries(
      [...sources]
        .filter(([key, source]) => key !== source)
        .map(([key, source]) => [key, yamlMapping(source)?.[key] ?? asText(source)]),
    );
  for (const key of ["name", "description"]) {
    if (fields[key] === null) delete fields[key];
    else if (key in fields && typeof fields[key] !== "string") fields[key] = asText(sources.get(key) ?? "");
  }
  return { fields, body: rest.trim() };
}

function yamlMapping(source: string): Record<string, unknown> | undefined {
  if (source.split("\n").length > MAX_OWN_YAML_LINES || tokensIn(source) > MAX_OWN_YAML_TOKENS) return undefined;
  // An alias could make a value that holds itself.
  return Mapping.safeParse(tryParse(() => parse(source, { logLevel: "error", maxAliasCount: 0 })).data).data;
}
