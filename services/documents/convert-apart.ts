import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { availableParallelism } from "node:os";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { z } from "zod";
import { packagePath } from "../package-path.ts";
import type { Format } from "./format.ts";
import { MAX_CONVERSION_SECONDS, MAX_MEMORY_BYTES, MAX_TEXT_CHARS, MEBIBYTE } from "./limits.ts";

const MAX_CONVERSIONS_AT_ONCE = 4;
const MAX_REMEMBERED_CHARS = 2 * MAX_TEXT_CHARS;
const MAX_JSON_BYTES_PER_CHAR = 6;

const Converted = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), text: z.string(), cut: z.boolean() }),
  z.object({ kind: z.literal("note"), note: z.string() }),
]);
export type Converted = z.infer<typeof Converted>;

const inTurn = pLimit(Math.min(availableParallelism(), MAX_CONVERSIONS_AT_ONCE));
/** Every call of a task reads the same inputs, and every page of a document needs all of it. */
const remembered = new LRUCache<string, Converted & { kind: "text" }>({
  maxSize: MAX_REMEMBERED_CHARS,
  sizeCalculation: ({ text }) => text.length + 1,
});

/** The bytes are loaded only when their turn comes, so a queue of documents holds no memory. */
export function convertApart(load: () => Promise<Buffer>, format: Format, redlines: boolean): Promise<Converted> {
  return inTurn(async () => {
    const bytes = await load();
    const key = `${format} ${redlines} ${createHash("sha256").update(bytes).digest("hex")}`;
    const converted = remembered.get(key) ?? (await runConverter(bytes, format, redlines));
    if (converted.kind === "text") remembered.set(key, converted);
    return converted;
  });
}

/** A parser that hangs, swells or crashes takes only its own process with it. That process sees no keys. */
export function runConverter(
  bytes: Buffer,
  format: Format,
  redlines: boolean,
  { seconds = MAX_CONVERSION_SECONDS, memoryBytes = MAX_MEMORY_BYTES } = {},
): Promise<Converted> {
  const job = JSON.stringify({ format, redlines, seconds, memoryBytes });
  const args = [
    `--max-old-space-size=${Math.ceil(memoryBytes / MEBIBYTE)}`,
    packagePath("dist/services/documents/converter.js"),
    job,
  ];
  const options = {
    env: {},
    timeout: seconds * 1000,
    killSignal: "SIGKILL" as const,
    maxBuffer: MAX_TEXT_CHARS * MAX_JSON_BYTES_PER_CHAR + MEBIBYTE,
  };
  return new Promise<string | Converted>((resolve) => {
    const child = execFile(process.execPath, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const cause = error.killed
        ? `takes more than ${seconds} s to read`
        : stderr.includes("out of memory")
          ? `needs more than ${memoryBytes / MEBIBYTE} MiB of memory to read`
          : `stopped its converter (${error.signal ?? /^\w*Error.*/m.exec(stderr)?.[0] ?? error.code})`;
      resolve({ kind: "note", note: `this ${format} file ${cause}`, ...(error.killed && { timedOut: true }) });
    });
    child.stdin?.on("error", () => {}).end(bytes);
  }).then((answer) => (typeof answer === "string" ? Converted.parse(JSON.parse(answer)) : answer));
}
