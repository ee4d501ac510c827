import { execFile } from "node:child_process";

const TRIAL_TIMEOUT_MS = 30_000;

/** Has a confining program run a shell that does nothing. Gives its first line of complaint, or undefined if it works. */
export function whyWrapperFails([program = "", ...words]: string[]): Promise<string | undefined> {
  return new Promise((resolve) =>
    execFile(program, [...words, "/bin/sh", "-c", ":"], { env: {}, timeout: TRIAL_TIMEOUT_MS }, (error, _, stderr) =>
      resolve(error ? stderr.trim().split("\n")[0] || "it gave no reason" : undefined),
    ),
  );
}
