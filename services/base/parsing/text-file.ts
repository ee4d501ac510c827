import { readFileSync, statSync } from "node:fs";
import { onFile, refusal } from "../refusal.ts";
import { decodeText, WRONG_ENCODING } from "./decode-text.ts";

/** A file that a person wrote, without its byte-order mark and with `\n` line ends. */
export function textOfFile(path: string, maxBytes: number): string {
  const stats = onFile(path, () => statSync(path));
  if (!stats.isFile()) throw refusal(path, "is not a regular file; put a text file there");
  if (stats.size > maxBytes) throw refusal(path, `has ${stats.size} bytes and the limit is ${maxBytes}; shorten it`);
  const text = decodeText(onFile(path, () => readFileSync(path)));
  if (text === undefined) throw refusal(path, WRONG_ENCODING);
  return text.replace(/\r\n?/g, "\n");
}
