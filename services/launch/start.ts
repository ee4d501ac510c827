import { randomUUID } from "node:crypto";
import { digestOf } from "../../events/digest.ts";
import { type LaunchPins, leadingMethod } from "../../events/launch.ts";
import type { LogKind } from "../../events/logs.ts";
import type { Launch } from "../../events/run-events.ts";
import { refusal } from "../base/refusal.ts";
import { UserError } from "../base/user-error.ts";
import { methodOf } from "../decisions/methods.ts";
import { latestLaunch, launchNumber, leadingLaunch, type RunRecord } from "../projections/run-record.ts";
import { lightBeacon } from "../store/beacon.ts";
import type { BlobStore } from "../store/blob-store.ts";
import type { Store } from "../store/connection.ts";
import type { Journal } from "../store/journal/journal.ts";
import { isBeingDriven } from "../store/journal/stored-run.ts";
import { Log } from "../store/log.ts";
import { announceRun } from "../store/run-notices.ts";
import { createWorkStreams } from "../store/work.ts";

const MAX_RACES = 20;

/** A launch that is yet to be logged. All that it cites is stored. */
export interface Proposal {
  pins: LaunchPins;
  /** The method's own fields of `launch.started`. */
  fields?: object;
  /** Throws if the launch would make the run another experiment. It is asked again after each lost race. */
  check?(record: RunRecord): Promise<void>;
}

export interface Started {
  launch: Launch;
  /** True when the same launch was live already, and this process only adds its hands. */
  joined: boolean;
  /** Stops answering for the launch. */
  leave(): void;
}

/** The live launch is stopping, or has other settings, so this one can neither start nor join it. */
export class BusyError extends UserError {}

export function isSameLaunch(a: LaunchPins, b: LaunchPins): boolean {
  return digestOf({ ...a, benchmark: null }) === digestOf({ ...b, benchmark: null });
}

function checkJoin({ name, run }: RunRecord, live: Launch, { pins }: Proposal): void {
  const busy = (problem: string) => new BusyError(refusal(`run "${name}"`, problem).message);
  if (!run.snapshot.hasTag("startsCalls"))
    throw busy('is stopping; wait for its calls to end, or end them with "harness2 cancel"');
  if (!isSameLaunch(live.pins, pins)) {
    throw busy('is running with other settings or files; stop it first with "harness2 pause"');
  }
}

export function checkSameMethod(record: RunRecord, pins: Pick<LaunchPins, "method" | "partOf">): void {
  const method = leadingMethod(pins);
  const before = leadingLaunch(record)?.pins.method ?? method;
  if (before.name === method.name && before.version === method.version) return;
  const [was, is] = [before, method].map(({ name, version }) => `${name} ${version}`);
  const orGoOn = before.name === method.name ? "" : "use the command that made it, or ";
  throw refusal(
    `run "${record.name}"`,
    `its method was ${was} and is now ${is}; ${orGoOn}start another run with --run NAME`,
  );
}

/** Appends the launch, or joins an equal one that is live. Of two that race, one appends and the other looks again. */
export async function startLaunch(store: Store, journal: Journal, proposal: Proposal): Promise<Started> {
  const { record } = journal.state;
  const { pins, fields } = proposal;
  if (methodOf(pins.method).log !== record.log)
    throw new Error(`${pins.method.name} must not write the ${record.log} log`);
  for (let race = 0; race < MAX_RACES; race++) {
    await journal.read();
    const last = latestLaunch(record);
    checkSameMethod(record, pins);
    await proposal.check?.(record);
    if (last && (await isBeingDriven(store, record))) {
      checkJoin(record, last, proposal);
      return { launch: last, joined: true, leave: await lightBeacon(store, record.name, last.beacon) };
    }
    const launch: Launch = {
      ...fields,
      type: "launch.started",
      launch: (last?.launch ?? 0) + 1,
      beacon: randomUUID(),
      pins,
    };
    // The beacon answers before the launch is logged, so that nobody can read the launch and take it for dead.
    const leave = await lightBeacon(store, record.name, launch.beacon);
    await journal
      .appendToRun(() => (launchNumber(record) < launch.launch ? [launch] : []))
      .catch((error: unknown) => {
        leave();
        throw error;
      });
    if (latestLaunch(record)?.beacon === launch.beacon) {
      announceRun(store, record.name);
      return { launch, joined: false, leave };
    }
    leave();
  }
  throw refusal(`run "${record.name}"`, "is being launched again and again by other processes; stop them first");
}

/** Makes a log's streams where they are missing, with that of the blobs which its launch will cite. */
export async function prepareLog(store: Store, run: string, kind: LogKind, blobs: BlobStore): Promise<void> {
  await Promise.all([new Log(store, run, kind).create(), blobs.create(), createWorkStreams(store)]);
}
