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
