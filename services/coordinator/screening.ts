import { setImmediate as nextTurn } from "node:timers/promises";
import type { Outcome } from "../../events/outcome.ts";
import { Rubric } from "../../events/rubric.ts";
import type { PinnedTask } from "../../events/task.ts";
import type { ClaimCall, ReportCall } from "../../events/work.ts";
import { type BlobReader, DamagedBlobError, getValue } from "../base/blobs/blobs.ts";
import { messageOf } from "../base/user-error.ts";
import { oneLine } from "../base/wording.ts";
import { type LeakScreen, leakScreen } from "../decisions/leaks.ts";
import { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";
import { isStoreTrouble } from "../store/errors.ts";

const SLICE_BYTES = 64 * 1024;

const WITHHELD: Outcome = {
  kind: "failed",
  failure: "withheld",
  message: "its trajectory or output shows the task's grading text",
};

/** Gives the event loop a turn after each slice, so that heartbeats and other reports do not wait for a long text. */
function inSlices(blobs: BlobReader): BlobReader {
  return {
    get: (digest) => blobs.get(digest),
    async *read(digest) {
      for await (const chunk of blobs.read(digest)) {
        for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
          yield chunk.subarray(start, start + SLICE_BYTES);
          await nextTurn();
        }
      }
    },
  };
}

/** Screens against the rubrics that the launch pinned. */
export function storedLeakScreen(store: Store, run: string, blobs: BlobReader): LeakScreen {
  const grading = new BlobStore(store, run, { grading: true });
  return leakScreen(inSlices(blobs), async ({ rubric }) => (rubric ? getValue(grading, Rubric, rubric) : undefined));
}

/** A rollout that leaks is replaced before it is logged, so that no event leads to it. */
export async function screened(
  leaks: LeakScreen,
  task: PinnedTask | undefined,
  command: ClaimCall | ReportCall,
): Promise<ClaimCall | ReportCall> {
  if (command.type !== "reportCall" || !task) return command;
  const replaced = (outcome: Outcome) => {
    return {
      ...command,
      outcome,
      transcript: command.transcript && { prompt: command.transcript.prompt, trajectory: null },
    };
  };
  try {
    return (await leaks(task, command.outcome)) ? replaced(WITHHELD) : command;
  } catch (error) {
    // The report stays in the inbox for a store that is back. Any other error would only come again.
    if (isStoreTrouble(error)) throw error;
    const unscreened = `its rollout could not be screened for grading text: ${oneLine(messageOf(error))}`;
    const message = error instanceof DamagedBlobError ? error.message : unscreened;
    return replaced({ kind: "failed", failure: "error", message });
  }
}
