// Runs the test files: the long ones only with --all or in CI, and with words only those whose path holds one.

import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { messageOf } from "../services/base/user-error.ts";
import { findServerBinary } from "../services/store/embedded/binary.ts";
import { compileTests, withSourceLines } from "./support/compile.ts";
import { chooseFiles } from "./support/suites.ts";
import { type FileResult, runTestFile } from "./support/test-file.ts";

const FILE_LIMIT_MS = 600_000;
const MAX_FILES_AT_ONCE = 6;
const INTERRUPTED = 130;
/** Its name, and the start of what went wrong. */
const FAILED_TEST = /^ +FAIL .*\n.{0,300}/gm;

function testFiles(): string[] {
  return readdirSync("tests", { recursive: true, encoding: "utf8" })
    .map((name) => join("tests", name))
    .filter((file) => file.endsWith(".test.ts") && !file.startsWith("tests/bench/"));
}

/** Makes a test of the core fail if it does ask for a server. */
const NO_SERVER = { HARNESS2_NATS_SERVER: "/dev/null/nats-server" };

/** Without a server the pure suites are still worth running; the others fail with this same message. */
async function serverVariable(): Promise<NodeJS.ProcessEnv> {
  try {
    return { HARNESS2_NATS_SERVER: (await findServerBinary({ report: console.log })).path };
  } catch (error) {
    console.log(messageOf(error));
    return {};
  }
}

function counts(results: FileResult[]): string {
  const sum = (key: "passed" | "failed" | "skipped") => results.reduce((total, result) => total + result[key], 0);
  return `${sum("passed")} passed, ${sum("failed")} failed${sum("skipped") > 0 ? `, ${sum("skipped")} skipped` : ""}`;
}

async function runAndShow(file: string): Promise<FileResult> {
  const start = performance.now();
  const result = await runTestFile(compiled(file), { env, limitMs: FILE_LIMIT_MS, signal: interruption.signal });
  const seconds = ((performance.now() - start) / 1000).toFixed(1).padStart(6);
  const verdict = result.problem ?? `(${result.passed}${result.skipped > 0 ? `, skipped ${result.skipped}` : ""})`;
  console.log(`${result.problem ? "FAIL" : "ok  "}${seconds} s  ${file} ${verdict}`);
  const notes = result.problem ? [withSourceLines(result.output)] : (result.output.match(/Skipping .*/g) ?? []);
  for (const note of notes) console.log(note);
  return result;
}

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    interruption.abort();
    process.exit(INTERRUPTED);
  });
}

const isCore = process.argv.includes("--core");
const all = process.argv.includes("--all") || process.env.CI === "true";
const words = process.argv.slice(2).filter((word) => word !== "--core" && word !== "--all");
const { chosen: files, leftOut } = chooseFiles(testFiles(), { words, core: isCore, all });
if (files.length === 0) console.log(`No test file matches "${words.join(" ")}"`);
const compiled = await compileTests();
const env = { ...process.env, ...(isCore ? NO_SERVER : await serverVariable()) };
const results = await pLimit(Math.min(availableParallelism() + 1, MAX_FILES_AT_ONCE)).map(files, runAndShow);

// Said again at the end, which is all that a clipped log keeps.
const failing = results.flatMap(({ problem, output }, index) =>
  problem ? [`${files[index]} ${problem}`, ...(output.match(FAILED_TEST) ?? [])] : [],
);
if (failing.length > 0) console.log(`\nFailing files:\n${failing.join("\n")}`);
if (leftOut.length > 0)
  console.log(`\n${leftOut.length} long files were not run. "npm test -- --all" runs them, as CI does.`);
console.log(`\n${counts(results)}`);
process.exitCode = failing.length === 0 && results.some(({ passed }) => passed > 0) ? 0 : 1;
