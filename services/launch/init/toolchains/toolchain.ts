import { join } from "node:path";
import { execa } from "execa";
import type { Environment } from "../../../base/environment.ts";
import { logFailure } from "../../../base/logger.ts";
import { textOfFile } from "../../../base/parsing/text-file.ts";
import { quoted } from "../../../base/shell-quoting.ts";
import { orProblem } from "../../../base/user-error.ts";
import type { PackageSources } from "./package-sources.ts";

const MAX_READ_BYTES = 64 * 1024 * 1024;
const ANSWER_TIMEOUT_MS = 30_000;

/** The top of a repository, as `init` finds it. */
export interface Survey {
  directory: string;
  tracked: ReadonlySet<string>;
  environment: Environment;
}

export interface Commands {
  setup: string;
  /** Undefined when the project names no way to run its tests. */
  check: string | undefined;
  /** What the two commands start. */
  programs: string[];
  /** What those programs read outside their own installation. */
  paths?: string[];
}

/** How the projects of one language are installed and tested. */
export interface Toolchain {
  /** A project has one of these at its top. */
  manifests: string[];
  sourceFile: RegExp;
  /** Tells `sources` where the packages come from. */
  propose(survey: Survey, sources: PackageSources): Promise<Commands>;
}

/** A file that is missing or broken is empty: a proposal goes on without it. */
export async function textOrNothing(path: string): Promise<string> {
  const text = orProblem(() => textOfFile(path, MAX_READ_BYTES));
  return typeof text === "string" ? text : "";
}

/** Only a committed file reaches a checkout. */
export async function trackedText({ directory, tracked }: Survey, path: string): Promise<string> {
  return tracked.has(path) ? textOrNothing(join(directory, path)) : "";
}

/** What a package manager prints of its settings. Nothing when it is not installed. */
export async function answerOf([program = "", ...args]: string[], cwd: string, env: Environment): Promise<string> {
  const options = { cwd, env, extendEnv: false, stdin: "ignore", timeout: ANSWER_TIMEOUT_MS } as const;
  const answer = await execa(program, args, options).catch(logFailure("debug", `${program} did not answer`));
  return answer?.stdout ?? "";
}

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : quoted(text);
}
