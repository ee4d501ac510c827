import { type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, parseDocument, type YAMLError } from "yaml";
import type { z } from "zod";
import { refusal } from "../refusal.ts";
import { messageOf } from "../user-error.ts";
import { type KeyPath, parseOrRefuse } from "./fields.ts";

/** Allows 50 tokens for each criterion of the largest rubric. A million would take the parser minutes. */
export const MAX_YAML_PARTS = 50_000;

export interface YamlFile<Values> {
  values: Values;
  /** The file, line and key, for a message. */
  placeOf(path: KeyPath): string;
}

/** Reads YAML that a person wrote, or refuses with the line and the fix. */
export function parseYaml<Values>(
  schema: z.ZodType<Values>,
  source: string,
  file: string,
  maxParts = MAX_YAML_PARTS,
): YamlFile<Values> & { lineOf(path: KeyPath): string } {
  if (isCrowded(source, maxParts)) throw refusal(file, `has over ${maxParts} keys, values and marks; shorten it`);
  const lineCounter = new LineCounter();
  const document = documentOf(source, file, lineCounter);
  const lineAt = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;
  for (const [mark, problem] of PASTE_MARKS) {
    const offset = source.search(mark);
    if (offset >= 0) throw refusal(lineAt(offset), problem);
  }
  const [broken] = document.errors;
  if (broken) throw refusal(lineAt(broken.pos[0]), `broken YAML: ${describe(broken)}`);
  const lineOf = (path: KeyPath) => lineAt(offsetOf(document, path));
  const placeOf = (path: KeyPath, unknownKey?: string) => {
    const line = lineOf(unknownKey === undefined ? path : [...path, unknownKey]);
    const keys = path.filter((key) => typeof key === "string");
    return keys.length > 0 ? `${line}: ${keys.join(".")}` : line;
  };
  return { values: parseOrRefuse(schema, contentOf(document, file), placeOf), placeOf, lineOf };
}

function documentOf(source: string, file: string, lineCounter: LineCounter): Document {
  try {
    // Scalars stay text until a field says what they are, so a folder named 007 or an argument 3.10 is kept as typed.
    return parseDocument(source, {
      schema: "failsafe",
      customTags: ["null"],
      merge: true,
      stringKeys: true,
      prettyErrors: false,
      lineCounter,
    });
  } catch (error) {
    // The parser reports deep brackets itself, but runs out of stack where many blocks end at once.
    if (!(error instanceof RangeError)) throw error;
    throw refusal(
      file,
      "broken YAML: it is nested too deeply; put quotes around a value that holds many colons or dashes",
    );
  }
}

export function isCrowded(source: string, maxParts = MAX_YAML_PARTS): boolean {
  let parts = 0;
  for (const _ of new Lexer().lex(source)) {
    if (++parts > maxParts) return true;
  }
  return false;
}

/** Left by copying from a web page. YAML would misread them, or blame something else. */
const PASTE_MARKS: [RegExp, string][] = [
  [/^ *(- +)?([\w./-]+:|-)?\u00a0/m, "has a no-break space; type an ordinary space in its place"],
  [/^```/m, "is a Markdown fence; remove the lines of backticks"],
];

const YAML_FIXES: Partial<Record<YAMLError["code"], string>> = {
  DUPLICATE_KEY: "this key is set twice; keep one",
  RESOURCE_EXHAUSTION: "it is nested too deeply; check the brackets here",
  TAB_AS_INDENT: "indent with spaces, not tabs",
  MULTIPLE_DOCS: 'remove the "---" that starts a second document',
  // The parser's own message quotes the text, which could be a key.
  UNEXPECTED_TOKEN: "unexpected text; check the brackets, quotes and indentation here",
};

function describe(error: YAMLError): string {
  return YAML_FIXES[error.code] ?? `${error.message}; check the brackets, quotes and indentation here and just above`;
}

function contentOf(document: Document, file: string): unknown {
  try {
    return document.toJS() ?? {};
  } catch (error) {
    throw refusal(file, `broken YAML: ${messageOf(error)}; put quotes around a value that begins with *`);
  }
}

/** Where the deepest key or item of the path that the file has is written. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const name of path) {
    const item = isSeq(node) && typeof name === "number" ? node.items[name] : undefined;
    if (isNode(item)) {
      offset = item.range?.[0] ?? offset;
      node = item;
      continue;
    }
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === name) : undefined;
    if (!isScalar(pair?.key)) break;
    offset = pair.key.range?.[0] ?? offset;
    node = pair.value;
  }
  return offset;
}
