import { type Document, isMap, isScalar, LineCounter, parseDocument, type YAMLError } from "yaml";
import { z } from "zod";
import { TaskRules } from "../../events/method.ts";
import { messageOf } from "../user-error.ts";
import { AgentEntry, PriceEntry } from "./agent-entry.ts";
import { type KeyPath, mapping, parseOrRefuse, seconds, text, wholeNumber, word } from "./fields.ts";
import { CONFIG_NAME } from "./location.ts";
import { refusal } from "./refusal.ts";
import { RUN_FIELDS } from "./run-options.ts";
import { readTextFile } from "./text-file.ts";

const MAX_SETTINGS_BYTES = 256 * 1024;
const MAX_ATTEMPTS = 20;
const MAX_WAIT_SECONDS = 3600;

const FileValues = mapping({
  ...RUN_FIELDS,
  prompts: text,
  deliverable: word(TaskRules.shape.deliverable.options),
  leaseSeconds: seconds(0.1, MAX_WAIT_SECONDS),
  retry: mapping({ attempts: wholeNumber(1, MAX_ATTEMPTS), delaySeconds: seconds(0, MAX_WAIT_SECONDS) }),
  agents: mapping({ solver: AgentEntry, improver: AgentEntry, selector: AgentEntry, judge: AgentEntry }),
  prices: z.record(z.string(), PriceEntry, {
    error: 'must hold lines like "provider/model: { input: 3, output: 15 }"',
  }),
});

export interface SettingsFile {
  values: z.output<typeof FileValues>;
  /** The file, line and key, for a message. */
  placeOf(path: KeyPath): string;
}

export async function readSettingsFile(file: string | undefined): Promise<SettingsFile> {
  if (file === undefined) return { values: {}, placeOf: () => CONFIG_NAME };
  const source = await readTextFile(file, MAX_SETTINGS_BYTES);
  const lineCounter = new LineCounter();
  // Scalars stay text until a field says what they are, so a folder named 007 or an argument 3.10 is kept as typed.
  const document = parseDocument(source, {
    schema: "failsafe",
    customTags: ["null"],
    merge: true,
    stringKeys: true,
    prettyErrors: false,
    lineCounter,
  });
  const lineAt = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;
  for (const [mark, problem] of PASTE_MARKS) {
    const offset = source.search(mark);
    if (offset >= 0) throw refusal(lineAt(offset), problem);
  }
  const [broken] = document.errors;
  if (broken) throw refusal(lineAt(broken.pos[0]), `broken YAML: ${describe(broken)}`);
  const placeOf = (path: KeyPath, unknownKey?: string) => {
    const line = lineAt(offsetOf(document, unknownKey === undefined ? path : [...path, unknownKey]));
    const keys = path.filter((key) => typeof key === "string");
    return keys.length > 0 ? `${line}: ${keys.join(".")}` : line;
  };
  return { values: parseOrRefuse(FileValues, contentOf(document, file), placeOf), placeOf };
}

/** Left by copying from a web page. YAML would misread them, or blame something else. */
const PASTE_MARKS: [RegExp, string][] = [
  [/^ *([\w./-]+:)?\u00a0/m, "has a no-break space; type an ordinary space in its place"],
  [/^```/m, "is a Markdown fence; remove the lines of backticks"],
];

const YAML_FIXES: Partial<Record<YAMLError["code"], string>> = {
  DUPLICATE_KEY: "this key is set twice; keep one",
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

/** Where the deepest key of the path that the file has is written. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const name of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === name) : undefined;
    if (!isScalar(pair?.key)) break;
    offset = pair.key.range?.[0] ?? offset;
    node = pair.value;
  }
  return offset;
}
