import { MAX_TEXT_CHARS } from "../../documents/limits.ts";
import { printFiles, textOrNote } from "../../documents/read-files.ts";
import { EXIT } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { complain, inert, printJson } from "../terminal.ts";

export async function main({ global, flags, operands: files }: Invocation<{ acceptChanges?: boolean }>) {
  const options = { redlines: !flags.acceptChanges };
  if (global.json) {
    const documents = [];
    for (const file of files) documents.push({ file, ...(await textOrNote(file, MAX_TEXT_CHARS, options)) });
    printJson(documents);
    return documents.every(({ kind }) => kind === "text") ? EXIT.ok : EXIT.badInput;
  }
  const text = (text: string) => process.stdout.write(text.replaceAll("\r\n", "\n").replace(/[^\t\n]+/g, inert));
  return (await printFiles(files, options, { text, problem: complain })) ? EXIT.ok : EXIT.badInput;
}
