import { rm } from "node:fs/promises";
import { channelOf, LOG_KINDS } from "../../events/logs.ts";
import { logFailure } from "../base/logger.ts";
import { refusal } from "../base/refusal.ts";
import { oneLine } from "../base/wording.ts";
import { checkRunName } from "../launch/run-name.ts";
import { isConducted } from "../store/beacon.ts";
import { checkpointFile } from "../store/journal/checkpoint.ts";
import { forgetHead, type RunPlace } from "../store/journal/head-notes.ts";
import { isBeingDriven, readJournal } from "../store/journal/stored-run.ts";
import { deleteRunStreams, Log } from "../store/log.ts";
import { createWorkStreams, forgetWork } from "../store/work.ts";
import { foreignIn } from "./keeping.ts";
import type { Session } from "./session.ts";

export async function deleteRun(session: Session, name: string): Promise<void> {
  const { store, run } = await session.findRun(checkRunName(name.normalize()));
  if ((await new Log(store, run).lastSeq()) === undefined) {
    throw refusal(`run "${run}"`, 'does not exist; "harness2 runs" lists those that do');
  }
  for (const kind of LOG_KINDS) {
    // A log that cannot be read can have no live launch, and must not bar its own removal.
    const journal = await readJournal(store, run, kind).catch(
      logFailure("warn", "an unreadable log is deleted", { run }),
    );
    const { record } = journal?.state ?? {};
    if (record && ((await isBeingDriven(store, record)) || (await isConducted(store, run)))) {
      throw refusal(
        `run "${run}"`,
        `is ${kind === "main" ? "running" : "being judged"}; stop it first with "harness2 cancel"`,
      );
    }
  }
  // Only the log can tell which results are its own, and they stay if the store refuses to remove it.
  const directory = session.resultsOf(run);
  const other = await foreignIn(directory, store, run);
  await removeFromStore(session.placeOf(store, run));
  if (other)
    session.warn(`${directory} is kept: it holds ${oneLine(other)}, which the run's log could not write again.`);
  else await rm(directory, { recursive: true, force: true });
}

export async function removeFromStore(place: RunPlace): Promise<void> {
  const { store, run } = place;
  forgetHead(place);
  await createWorkStreams(store);
  await Promise.all(LOG_KINDS.map((kind) => forgetWork(store, channelOf(run, kind))));
  await deleteRunStreams(store, run);
  await rm(checkpointFile(store.home, run), { force: true });
}
