// Why an output got its verdict, read from the trajectory of the call that gave it.
import type { Digest } from "../../../events/digest.ts";
import type { Step } from "../../../events/trajectory.ts";
import { Excerpt } from "../../agents/process/excerpt.ts";
import type { BlobReader } from "../../base/blobs/blobs.ts";
import { linesOf, parseStep } from "../evidence/trajectory-text.ts";
import { cutTo } from "../tags.ts";
import { parseReason } from "./reply.ts";

export const MAX_REASON_CHARS = 8_000;
/** No command agent's reply is longer. */
const REPLY_CHARS = 2 ** 20;

async function* stepsOf(blobs: BlobReader, trajectory: Digest): AsyncIterable<Step> {
  for await (const lines of linesOf(blobs.read(trajectory))) {
    yield* lines.flatMap((line) => parseStep(line) ?? []);
  }
}

/** A judge's reply is its last message, or all that it printed. */
export async function judgesReason(blobs: BlobReader, trajectory: Digest): Promise<string> {
  const printed = new Excerpt({ headChars: 0, tailChars: REPLY_CHARS });
  let said: string | undefined;
  for await (const step of stepsOf(blobs, trajectory)) {
    if (step.type === "output") printed.add(step.text);
    if (step.type === "text" && !step.by && !step.thought) said = step.text;
  }
  return cutTo(parseReason(said ?? printed.text), MAX_REASON_CHARS);
}

/** Its stdout and then the end of its stderr. The middle of a long one is left out. */
export async function checksOutput(blobs: BlobReader, trajectory: Digest): Promise<string> {
  const printed = new Excerpt({ headChars: MAX_REASON_CHARS / 2, tailChars: MAX_REASON_CHARS / 2 });
  let isLineOpen = false;
  for await (const step of stepsOf(blobs, trajectory)) {
    if (step.type === "note") printed.add(`${isLineOpen ? "\n" : ""}[stderr]\n${step.text}`);
    if (step.type !== "output") continue;
    printed.add(step.text);
    isLineOpen = !step.text.endsWith("\n");
  }
  return printed.text.trimEnd();
}
