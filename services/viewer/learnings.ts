// A learning as it stood at an event, and the launches that did each of its parts.
import type { Digest } from "../../events/digest.ts";
import { keyOfPart } from "../../events/learn/parts.ts";
import { LEARNING } from "../../events/learn/terms.ts";
import { UserError } from "../base/user-error.ts";
import { learningOf } from "../outputs/learn/learning.ts";
import { taskEventsIn } from "../projections/events.ts";
import { learnMethod } from "../projections/learn/method.ts";
import { type LearnPass, learnLaunchOf, learnPassOf } from "../projections/learn/record.ts";
import { applyTaskEvent, newRunRecord, type RunRecord } from "../projections/run-record.ts";
import { recordAfter, type Timeline } from "../projections/timeline.ts";
import { launchesAt } from "./launch-views.ts";
import { statusAt } from "./run-views.ts";
import type { WatchedRun } from "./watched-run.ts";

/** It replays the learning's own subject, and takes the test's tasks as their launch left them. */
async function recordAt(run: WatchedRun, at: number): Promise<RunRecord> {
  const own = newRunRecord(run.log.run);
  for (const [event, { time }] of taskEventsIn(await run.messagesOf(LEARNING, at)))
    applyTaskEvent(own, LEARNING, event, learnMethod, time);
  const launches = launchesAt(run, at);
  const test = launches.findLast(({ pins }) => pins.partOf?.step === "test");
  const tested = test ? recordAfter(run.timeline, test.launch).tasks : [];
  return { ...run.timeline.record, launches, tasks: new Map([...tested, ...own.tasks]) };
}

/** Each launch walks the chart from its start. Until it has caught up, the one before says how far learning is. */
async function steadyRecordAt(run: WatchedRun, at: number): Promise<RunRecord> {
  const record = await recordAt(run, at);
  const [before, latest] = launchesAt(run, at).slice(-2);
  if (!before?.pins.partOf || !latest || latest.pins.partOf) return record;
  const pass = learnPassOf(record);
  const hasCaughtUp = pass && (pass.status !== null || pass.workedIn !== null);
  return hasCaughtUp ? record : recordAt(run, latest.seq - 1);
}

export async function learningAt(run: WatchedRun, at: number) {
  const record = await steadyRecordAt(run, at);
  const [launch, pass] = [learnLaunchOf(record), learnPassOf(record)];
  if (!launch) throw new UserError(`Run "${run.log.run}" is not a learning.`);
  const { status, reason } = await statusAt(run, at);
  const standing = {
    status: status === "done" && !pass?.learned ? "running" : status,
    reason,
    reasonCode: null,
  } as const;
  const result = await learningOf({ record, blobs: run.blobs, launch }, await run.grades.now(), standing);
  return { result, pass, pins: launch.pins };
}

/** By the key of the part. A part's launches follow the one of learn's own that wanted it. */
export function launchesOfParts(run: WatchedRun, at: number): Map<Digest, Timeline["launches"]> {
  const byPart = new Map<Digest, Timeline["launches"]>();
  let current: Timeline["launches"] = [];
  for (const launch of launchesAt(run, at)) {
    if (launch.pins.partOf) {
      current.push(launch);
      continue;
    }
    const pass = recordAfter(run.timeline, launch.launch).tasks.get(LEARNING)?.pass as LearnPass | undefined;
    const key = pass?.wanted && keyOfPart(pass.wanted);
    current = (key && byPart.get(key)) || [];
    if (key) byPart.set(key, current);
  }
  return byPart;
}
