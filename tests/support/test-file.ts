import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";

const MAX_OUTPUT_CHARACTERS = 200_000;
const OUTPUT_GRACE_MS = 1000;
const EXIT_LIMIT_MS = 30_000;
/** `scratch.ts` says this as it starts to remove a file's folders, which a busy disk can drag out for minutes. */
const EXITING = "Removing scratch folders\n";
const SUMMARY = /Total: +(\d+)\s+Passed: +(\d+)\s+Skipped: +(\d+)/g;

export interface FileResult {
  passed: number;
  failed: number;
  skipped: number;
  /** Why the file counts as failed, if it does. */
  problem: string | undefined;
  output: string;
}

export interface FileOptions {
  env: NodeJS.ProcessEnv;
  limitMs: number;
  /** From its last test to its exit. */
  exitLimitMs?: number;
  signal?: AbortSignal;
}

/** Runs one uvu file in a process group of its own, which ends with it. */
export async function runTestFile(file: string, options: FileOptions): Promise<FileResult> {
  const { env, limitMs, exitLimitMs = EXIT_LIMIT_MS, signal } = options;
  const child = spawn(process.execPath, [file], {
    env: { ...env, ANNOUNCE_EXIT: EXITING },
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let overrun: string | undefined;
  const endGroup = () => killGroup(child.pid);
  const stopAfter = (delayMs: number, reason: string) =>
    setTimeout(() => {
      overrun = reason;
      endGroup();
    }, delayMs);
  let timer = stopAfter(limitMs, `was stopped after ${limitMs / 1000} s`);

  let output = "";
  const collect = (text: string) => {
    output = (output + stripVTControlCharacters(text)).slice(-MAX_OUTPUT_CHARACTERS);
    if (!text.includes("Skipped: ") && !text.includes(EXITING)) return;
    clearTimeout(timer);
    // A failed test often leaves a connection open, which would hold the file until its limit.
    timer = output.includes(EXITING)
      ? stopAfter(limitMs, "could not remove its folders")
      : stopAfter(exitLimitMs, "left something open, and did not exit after its last test");
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", collect);

  signal?.addEventListener("abort", endGroup);
  const closed = once(child, "close");
  const [code, killedBy] = await once(child, "exit");
  signal?.removeEventListener("abort", endGroup);
  endGroup();
  // A process that left the group may still hold the pipes.
  setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], OUTPUT_GRACE_MS).unref();
  await closed;
  clearTimeout(timer);

  const ending = code === 0 ? undefined : `ended with ${killedBy ?? `code ${code}`}`;
  return tally(output, overrun ?? ending);
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // The group is already empty.
  }
}

/** uvu prints no count of failures, and exits 0 when nothing ran. */
function tally(output: string, ending: string | undefined): FileResult {
  const summary = [...output.matchAll(SUMMARY)].at(-1);
  const [total = 0, passed = 0, skipped = 0] = summary?.slice(1).map(Number) ?? [];
  const failures = total - passed;
  const idle = total + skipped === 0 ? "ran no test to its end; is test.run() missing?" : undefined;
  const problem = failures > 0 ? `failed ${failures} of ${total}` : (ending ?? idle);
  return { passed, failed: problem ? Math.max(failures, 1) : 0, skipped, problem, output };
}
