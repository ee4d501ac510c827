import pLimit from "p-limit";
import { refusal } from "../../base/refusal.ts";
import { BlobStore } from "../../store/blob-store.ts";
import type { Store } from "../../store/connection.ts";
import { Log } from "../../store/log.ts";
import { announceRun } from "../../store/run-notices.ts";
import { SHELVES } from "./archive-format.ts";
import type { Stored } from "./material.ts";
import type { Archive } from "./read-archive.ts";

const BLOBS_AT_ONCE = 16;
const MESSAGES_AT_ONCE = 128;

/**
 * How a log stands to the archive's. `after` is its last sequence, and `count` how many of the archive's messages it
 * starts with. Undefined for a log that has lost some, and must be made anew.
 */
async function progressOf(log: Log, archived: AsyncIterable<Stored>) {
  const iterator = archived[Symbol.asyncIterator]();
  // Asked first, so that a message which comes meanwhile is not taken for a lost one.
  const written = (await log.lastSeq()) ?? 0;
  let [after, count, hasGap] = [0, 0, false];
  for await (const { seq, data } of log.stored()) {
    let next = await iterator.next();
    for (; !next.done && Buffer.compare(next.value.data, data) !== 0; next = await iterator.next()) hasGap = true;
    if (next.done) {
      const fix = "give the copy another name with --run";
      throw refusal(`run "${log.run}"`, `is here already, with events that the archive lacks; ${fix}`);
    }
    after = seq;
    count++;
  }
  await iterator.return?.();
  const lostTail = log.kind === "main" && written > count;
  return hasGap || lostTail ? undefined : { after, count };
}

/**
 * Puts a verified archive into a store, the log last. A run that holds only messages of the archive is completed, so
 * an import that was cut short can be repeated, an older copy brought up to date, and a damaged one mended.
 */
export async function restore(store: Store, run: string, archive: Archive, { replaces = false } = {}): Promise<void> {
  const [log, gradeLog] = [new Log(store, run), new Log(store, run, "grades")];
  const cutShort = () => refusal(`run "${run}"`, "was written to meanwhile, or the server was away; import it again");
  await log.create();
  const messages = replaces ? undefined : await progressOf(log, archive.log());
  const grades = replaces ? undefined : await progressOf(gradeLog, archive.grades());

  for (const shelf of SHELVES) {
    const blobs = new BlobStore(store, run, { mends: true, grading: shelf === "grading" });
    await blobs.create();
    await pLimit(BLOBS_AT_ONCE).map(archive.audit.walk.intact[shelf], (digest) =>
      blobs.putFile(archive[shelf].pathOf(digest)),
    );
  }
  await gradeLog.create();
  if (!messages) await log.clear();
  if (!grades) await gradeLog.clear();
  let after: number | undefined = grades?.after ?? 0;
  for await (const { seq, data } of archive.grades()) {
    if (seq <= (grades?.count ?? 0)) continue;
    after = await gradeLog.append(null, data, after);
    if (after === undefined) throw cutShort();
  }

  const batch: Stored[] = [];
  async function flush(): Promise<void> {
    if (!(await log.restore(batch.splice(0)))) throw cutShort();
  }
  for await (const message of archive.log()) {
    if (message.seq > (messages?.count ?? 0) && batch.push(message) === MESSAGES_AT_ONCE) await flush();
  }
  await flush();
  announceRun(store, run);
}
