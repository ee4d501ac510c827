import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { onFile, refusal } from "../refusal.ts";

/** A file that a person wrote, without its byte-order mark and with `\n` line ends. */
export async function readTextFile(path: string, maxBytes: number): Promise<string> {
  const stats = onFile(path, () => statSync(path));
  if (!stats.isFile()) throw refusal(path, "is not a regular file; put a text file there");
  if (stats.size > maxBytes) throw refusal(path, `has ${stats.size} bytes and the limit is ${maxBytes}; shorten it`);
  const bytes = onFile(path, () => readFileSync(path));
  if (!isUtf8(bytes)) throw refusal(path, "is not UTF-8 text; save it again as UTF-8");
  if (bytes.includes(0)) throw refusal(path, "is not UTF-8 text, for it holds NUL bytes; save it as plain UTF-8");
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}
