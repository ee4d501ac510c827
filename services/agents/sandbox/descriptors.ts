import type { IOType } from "node:child_process";
import { openSync, readdirSync, readFileSync } from "node:fs";
import { hasCode } from "../../base/failures.ts";

const CLOSE_ON_EXEC = 0o2000000;

let inherited: number[] | undefined;
let nothing: number | undefined;

function staysOpen(descriptor: number): boolean {
  try {
    const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, "utf8"))?.[1] ?? "0";
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch (error) {
    // Closed since it was listed, as the listing's own descriptor always is.
    if (hasCode(error, "ENOENT")) return false;
    throw error;
  }
}

/**
 * A file that the worker was started with, such as a shell's `exec 200>lock`, would stay open in the sandbox. Neither
 * Node nor bubblewrap closes it, so /dev/null takes its place.
 */
export function withoutInherited(stdio: (IOType | "ipc")[]): (IOType | "ipc" | number)[] {
  inherited ??= readdirSync("/proc/self/fd").map(Number).filter(staysOpen);
  const all: (IOType | "ipc" | number)[] = [...stdio];
  for (const descriptor of inherited.filter((descriptor) => descriptor >= stdio.length)) {
    while (all.length < descriptor) all.push("ignore");
    nothing ??= openSync("/dev/null", "r");
    all[descriptor] = nothing;
  }
  return all;
}
