import pLimit from "p-limit";
import { refusal } from "../../base/refusal.ts";
import { BlobStore } from "../../store/blob-store.ts";
import type { Store } from "../../store/connection.ts";
import { Log } from "../../store/log.ts";
import { SHELVES } from "./archive-format.ts";
import type { Stored } from "./material.ts";
import type { Archive } from "./read-archive.ts";

const BLOBS_AT_ONCE = 16;
const MESSAGES_AT_ONCE = 128;

/** Passes over what the store has already, and returns the rest with the last sequence that it has. */
async function beyond(run: string, held: AsyncIterable<Stored>, archived: AsyncIterable<Stored>) {
  const iterator = archived[Symbol.asyncIterator]();
  let lastSeq = 0;
  for await (const { seq, data } of held) {
    const { done, value } = await iterator.next();
    if (done || Buffer.compare(value.data, data) !== 0) {
      throw refusal(
        `run "${run}"`,
        "is here already, with events that the archive lacks; give the copy another name with --run",
      );
    }
    lastSeq = seq;
  }
  return { lastSeq, rest: { [Symbol.asyncIterator]: () => iterator } };
}

/**
 * Puts a verified archive into a store, the log last. A run that holds the start of the archive is completed,
 * so an import that was cut short can be repeated, and an older copy brought up to date.
 */
export async function restore(store: Store, run: string, archive: Archive): Promise<void> {
  const [log, gradeLog] = [new Log(store, run), new Log(store, run, "grades")];
  const cutShort = () => refusal(`run "${run}"`, "was written to meanwhile, or the server was away; import it again");
  await log.create();
  const messages = await beyond(run, log.stored(), archive.log());
  const grades = await beyond(run, gradeLog.stored(), archive.grades());

  for (const shelf of SHELVES) {
    const blobs = new BlobStore(store, run, { mends: true, grading: shelf === "grading" });
    await blobs.create();
    await pLimit(BLOBS_AT_ONCE).map(archive.audit.walk.intact[shelf], (digest) =>
      blobs.putFile(archive[shelf].pathOf(digest)),
    );
  }
  await gradeLog.create();
  let after: number | undefined = grades.lastSeq;
  for await (const { data } of grades.rest) {
    after = await gradeLog.append(null, data, after);
    if (after === undefined) throw cutShort();
  }

  const batch: Stored[] = [];
  async function flush(): Promise<void> {
    if (!(await log.restore(batch.splice(0)))) throw cutShort();
  }
  for await (const message of messages.rest) if (batch.push(message) === MESSAGES_AT_ONCE) await flush();
  await flush();
}
