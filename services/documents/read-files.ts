import { getSystemErrorMap } from "node:util";
import { messageOf } from "../base/user-error.ts";
import { MAX_TEXT_CHARS } from "./limits.ts";
import { type DocumentText, type TextOptions, toText } from "./to-text.ts";

/** Like `toText`, but a file that cannot be opened also gets a note, which holds no path. */
export function textOrNote(file: string, maxChars: number, options: TextOptions = {}): Promise<DocumentText> {
  return toText(file, maxChars, options).catch((error: NodeJS.ErrnoException) => ({
    kind: "note",
    note: getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? messageOf(error),
  }));
}

/** All the text, with a last line that says so if the document goes on. */
export function withCutMark({ text, cut }: { text: string; cut: boolean }): string {
  return cut ? `${text}\n[harness2 cut this text at ${text.length} characters; the original is whole.]\n` : text;
}

export interface Printer {
  text(text: string): void;
  problem(line: string): void;
}

/** What `read-doc` and `harness2 read` do. False when a file had no text to show. */
export async function printFiles(files: string[], options: TextOptions, printer: Printer): Promise<boolean> {
  let allShown = true;
  for (const file of files) {
    const document = await textOrNote(file, MAX_TEXT_CHARS, options);
    if (document.kind === "note") {
      allShown = false;
      printer.problem(`${file}: ${document.note}`);
    } else {
      const text = withCutMark(document).replace(/\n?$/, "\n");
      printer.text(files.length > 1 ? `==> ${file} <==\n${text}\n` : text);
    }
  }
  return allShown;
}
