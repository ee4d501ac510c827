// The program that converts one document: its bytes come on stdin, and JSON goes to stdout.
import { buffer } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { startOf } from "../base/wording.ts";
import { convert, extract } from "./convert.ts";
import type { Converted, Extracted } from "./convert-apart.ts";
import { MAX_TEXT_CHARS } from "./limits.ts";
import type { ConverterJob } from "./run-converter.ts";

// A thread enforces the limits: V8's memory limit leaves out buffers and WebAssembly, and a busy parser runs no timer.
// It also ends a conversion whose parent has died and can no longer do so.
const WATCH = `
const { seconds, memoryBytes } = require("node:worker_threads").workerData;
setInterval(() => {
  const spent = process.memoryUsage.rss() > memoryBytes ? "memory" : process.uptime() > 2 * seconds && "time";
  if (!spent) return;
  try {
    require("node:fs").writeSync(2, "out of " + spent);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}, 20);
`;

const job: Required<ConverterJob> = JSON.parse(process.argv[2] ?? "");
new Worker(WATCH, { eval: true, workerData: job }).unref();
// Parsers print warnings, and stdout is for the answer.
console.log = console.info = console.warn = () => {};

async function answerTo(bytes: Buffer, { want, format, redlines }: ConverterJob): Promise<Converted | Extracted> {
  const result = await (want === "text" ? convert(bytes, format, { redlines, depth: 0 }) : extract(bytes, format));
  if ("note" in result) return { kind: "note", ...result };
  if ("base64" in result) return { kind: "images", ...result };
  return { kind: "text", text: startOf(result.text, MAX_TEXT_CHARS), cut: result.text.length > MAX_TEXT_CHARS };
}

process.stdout.write(JSON.stringify(await answerTo(await buffer(process.stdin), job)), () => process.exit());
