import { Lexer, parse } from "yaml";
import { z } from "zod";
import { messageOf } from "../base/user-error.ts";
import { MAX_DESCRIPTION_CHARS, MAX_FRONT_MATTER_CHARS } from "./limits.ts";
import { brief } from "./problems.ts";

const FENCE = /^---[ \t]*$/;
/** Room for about 50 fields. Thousands of nested lists exhaust the parser's stack, which can end the process. */
const MAX_YAML_TOKENS = 256;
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

export type FrontMatter = z.infer<typeof Fields> & { body: string };

/** Reads the file of a skill or a subagent. Fields other than these two are left to the agent. */
export function parseFrontMatter(text: string): FrontMatter | { problems: string[] } {
  const lines = text.trimStart().split(/\r?\n/);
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
  if ([...new Lexer().lex(source)].filter((token) => token.trim()).length > MAX_YAML_TOKENS) {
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
    const reason = brief(messageOf(error).replace(/:?\n.*/s, ""));
    return { problems: [`front matter is not valid YAML (${reason}); put quotes around a value that holds a colon`] };
  }
}
