import type { Ending } from "../agent.ts";
import { failed, INTERRUPTED, OUT_OF_TIME } from "../ending.ts";
import { OVERFILLED } from "../sandbox/memory-folders.ts";
import { MAX_PRINTED_BYTES, type ProcessEnd } from "./run-process.ts";

/** How a call ends whose program did not exit by itself. */
export function endingWithoutExit(
  end: Exclude<ProcessEnd, { kind: "exited" }>,
  program: string,
  stderr: string,
): Ending {
  switch (end.kind) {
    case "killed":
      return failed("error", `${program} was ended by ${end.signal}${stderr && `: ${stderr}`}`);
    case "lost":
      return failed("error", `${program} was cut off: ${end.reason}`);
    case "unstarted":
      return failed("error", `${program} could not start (${end.reason}): check its #! line and that it is executable`);
    case "flooded":
      return failed("error", `${program} printed more than ${MAX_PRINTED_BYTES / 2 ** 20} MB and was stopped`);
    case "overfilled":
      return failed("error", `${program} ${OVERFILLED}`);
    case "timed-out":
      return OUT_OF_TIME;
    case "aborted":
      return INTERRUPTED;
  }
}

/** As the rest of a sentence about the process. */
export function howItEnded(end: ProcessEnd, timeoutSeconds?: number): string {
  switch (end.kind) {
    case "exited":
      return `exited with code ${end.code}`;
    case "killed":
      return `was ended by ${end.signal}`;
    case "lost":
      return `was cut off: ${end.reason}`;
    case "unstarted":
      return `could not start: ${end.reason}`;
    case "timed-out":
      return `was stopped after ${timeoutSeconds} s`;
    case "aborted":
      return "was stopped because the call ended";
    case "overfilled":
      return OVERFILLED;
    case "flooded":
      return "was stopped for printing too much";
  }
}
