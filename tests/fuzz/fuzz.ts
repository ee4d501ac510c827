import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { MAX_MEMORY_BYTES, MEBIBYTE } from "../../services/documents/limits.ts";
import { scratch } from "../support/scratch.ts";
import type { Input } from "./target.ts";

const MAX_INPUT_SECONDS = 10;

export interface Job {
  /** The URL of a module that exports a `target`. */
  module: string;
  folder: string;
  /** That of the first input. Each later one has the next, so any input can be made again alone. */
  seed: number;
  /** Processor time for all inputs. */
  seconds?: number;
  inputs?: number;
  /** Processor time for one input. */
  inputSeconds: number;
  memoryMib: number;
}

export type Findings = { outcomes: Record<string, number> } | { failed: Input & { seed: number; why: string } };

/** The test runner compiles these files, and `npm run fuzz` does not. */
const besideThis = (name: string) => {
  const compiled = import.meta.resolve(`./${name}.js`);
  return existsSync(fileURLToPath(compiled)) ? compiled : compiled.replace(/\.js$/, extname(import.meta.url));
};

export const moduleOf = (target: string) => besideThis(`targets/${target}`);

/** Runs one target in a process of its own, until its first fault. */
export async function fuzz(asked: Pick<Job, "module" | "seed"> & Partial<Job>): Promise<Findings> {
  const folder = scratch("fuzz");
  const job: Job = { folder, inputSeconds: MAX_INPUT_SECONDS, memoryMib: MAX_MEMORY_BYTES / MEBIBYTE, ...asked };
  // A killed process clears nothing up, so its temporary files go where this one will.
  const TMPDIR = join(folder, "tmp");
  mkdirSync(TMPDIR);
  // Left to itself, the heap would pass the cap with the garbage of earlier inputs.
  const heap = `--max-old-space-size=${Math.floor(job.memoryMib / 2)}`;
  const program = [...process.execArgv, heap, fileURLToPath(besideThis("child")), JSON.stringify(job)];
  const { failed, stdout, stderr, signal } = await execa(process.execPath, program, { env: { TMPDIR }, reject: false });
  if (!failed) return { outcomes: JSON.parse(stdout.split("\n").at(-1)) };
  const note = existsSync(join(folder, "note")) && readFileSync(join(folder, "note"), "utf8");
  if (!note) throw new Error(`the target did not start: ${stderr}`);
  return { failed: { ...JSON.parse(note), bytes: readFileSync(join(folder, "input")), why: stderr || signal } };
}
