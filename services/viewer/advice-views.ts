// What a page says is wrong, and what to do about it. The sentences are the command line's.

import { attemptId } from "../../events/call-events.ts";
import type { RunStatus } from "../../machines/run.ts";
import { LAUNCH_AGAIN, nextStepOfLaunch, unservedLines } from "../projections/next-steps.ts";
import { launchNumber, type RunRecord } from "../projections/run-record.ts";
import { liveWorkers } from "../store/workforce.ts";
import { boardAt } from "./task-board.ts";
import type { WatchedRun } from "./watched-run.ts";

/** The role of each open call of the latest launch that no worker holds. */
function waitingRoles(record: RunRecord, underWay: Iterable<{ id: string }>) {
  const held = [...record.ledger.inFlight.values()].map(({ lease }) => attemptId({ ...lease, attempt: 0 }));
  const [isHeld, launch] = [new Set(held), launchNumber(record)];
  return [...underWay].flatMap(({ id: task }) => {
    const pass = record.tasks.get(task)?.pass;
    if (pass?.status !== null || pass.launch !== launch) return [];
    const { generation } = pass;
    const open = [...pass.calls].filter(([, { outcome }]) => !outcome);
    return open.flatMap(([call, { role }]) =>
      isHeld.has(attemptId({ task, generation, call, attempt: 0 })) ? [] : role,
    );
  });
}

/** Only the present gets advice, since that for a past event may have been followed by now. */
export async function adviceAt(run: WatchedRun, at: number, status: RunStatus, failed = 0) {
  if (at !== run.seqAt()) return { unserved: [], next: null };
  const waiting =
    status === "running" ? waitingRoles(run.timeline.record, boardAt(run, await run.scopeAt(at), at).busy) : [];
  const unserved = waiting.length > 0 ? unservedLines(waiting, await liveWorkers(run.store), run.log.run) : [];
  const afterFailures =
    status === "done" && failed > 0 ? `Mend what each failed task names, and ${LAUNCH_AGAIN}.` : null;
  return { unserved, next: nextStepOfLaunch(status) ?? afterFailures };
}
