// The program that converts one document: its bytes come on stdin, and JSON goes to stdout.
import { buffer } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { convert } from "./convert.ts";
import type { Converted } from "./convert-apart.ts";
import type { Format } from "./format.ts";
import { MAX_TEXT_CHARS } from "./limits.ts";

// V8's own limit leaves out buffers and WebAssembly, and a busy parser runs no timer, so a thread keeps watch.
// It also ends a conversion whose parent has died and can no longer do so.
const WATCH = `
const { seconds, memoryBytes } = require("node:worker_threads").workerData;
setInterval(() => {
  const isSwollen = process.memoryUsage.rss() > memoryBytes;
  if (isSwollen) require("node:fs").writeSync(2, "out of memory");
  if (isSwollen || process.uptime() > 2 * seconds) process.kill(process.pid, "SIGKILL");
}, 20);
`;

const job: { format: Format; redlines: boolean; seconds: number; memoryBytes: number } = JSON.parse(
  process.argv[2] ?? "",
);
new Worker(WATCH, { eval: true, workerData: job }).unref();
// Parsers print warnings, and stdout is for the answer.
console.log = console.info = console.warn = () => {};

const result = await convert(await buffer(process.stdin), job.format, { redlines: job.redlines, depth: 0 });
const answer: Converted =
  "note" in result
    ? { kind: "note", note: result.note }
    : { kind: "text", text: result.text.slice(0, MAX_TEXT_CHARS), cut: result.text.length > MAX_TEXT_CHARS };
process.stdout.write(JSON.stringify(answer), () => process.exit());
