import { randomUUID } from "node:crypto";
import { digestOf } from "../../events/digest.ts";
import { TaskStream } from "../../events/launch.ts";
import type { Launch, SharedLessons } from "../../events/run-events.ts";
import { MACHINE_VERSION } from "../../machines/instance.ts";
import { type CheckedBlobs, getValue, putValue } from "../base/blobs/blobs.ts";
import { refusal } from "../base/refusal.ts";
import { launchNumber, type RunRecord } from "../projections/run-record.ts";
import { lightBeacon } from "../store/beacon.ts";
import type { Store } from "../store/connection.ts";
import type { Journal } from "../store/journal/journal.ts";
import { isBeingDriven, latestLaunch } from "../store/journal/stored-run.ts";
import { checkIdentity } from "./refine/identity.ts";
import type { Pinned } from "./refine/prepare.ts";

const MAX_RACES = 20;

export interface Proposal extends Pinned {
  shared: SharedLessons;
  extend: boolean;
}

export interface Started {
  launch: Launch;
  /** True when the same launch was live already, and this process only adds its hands. */
  joined: boolean;
  /** Stops answering for the launch. */
  leave(): void;
}

export async function checkProposal(blobs: CheckedBlobs, record: RunRecord, proposal: Proposal): Promise<void> {
  const before = latestLaunch(record)?.pins;
  if (!before) return;
  const { pins, tasks, extend } = proposal;
  const taskIds = tasks.map(({ id }) => id);
  // A damaged list must not bar the launch that mends it.
  const isReadable = before.tasks !== pins.tasks && (await blobs.check(before.tasks));
  const earlier = isReadable ? await getValue(blobs, TaskStream, before.tasks) : tasks;
  checkIdentity(record.name, { pins: before, taskIds: earlier.map(({ id }) => id) }, { pins, taskIds }, extend);
}

function checkJoin({ name, run }: RunRecord, live: Launch, { pins }: Proposal): void {
  if (!run.snapshot.hasTag("startsCalls")) {
    throw refusal(`run "${name}"`, 'is stopping; wait for its calls to end, or end them with "harness2 cancel"');
  }
  if (digestOf({ ...live.pins, benchmark: null }) !== digestOf({ ...pins, benchmark: null })) {
    throw refusal(`run "${name}"`, 'is running with other settings or files; stop it first with "harness2 pause"');
  }
}

/** Appends the launch, or joins an equal one that is live. Of two that race, one appends and the other looks again. */
export async function startLaunch(
  store: Store,
  journal: Journal,
  blobs: CheckedBlobs,
  proposal: Proposal,
): Promise<Started> {
  const { record } = journal.state;
  const shared = proposal.shared.length > 0 ? await putValue(blobs, proposal.shared) : null;
  for (let race = 0; race < MAX_RACES; race++) {
    await journal.read();
    const last = latestLaunch(record);
    await checkProposal(blobs, record, proposal);
    if (last && (await isBeingDriven(store, record))) {
      checkJoin(record, last, proposal);
      return { launch: last, joined: true, leave: await lightBeacon(store, record.name, last.beacon) };
    }
    const launch: Launch = {
      type: "launch.started",
      launch: (last?.launch ?? 0) + 1,
      beacon: randomUUID(),
      machineVersion: MACHINE_VERSION,
      pins: proposal.pins,
      shared,
    };
    // Lit first, so that nobody can read the launch and take it for dead.
    const leave = await lightBeacon(store, record.name, launch.beacon);
    await journal.appendToRun(() => (launchNumber(record) < launch.launch ? [launch] : []));
    if (latestLaunch(record)?.beacon === launch.beacon) return { launch, joined: false, leave };
    leave();
  }
  throw refusal(`run "${record.name}"`, "is being launched again and again by other processes; stop them first");
}
