import type { ComparePins } from "../../../events/compare/events.ts";
import type {
  DistillingEnded,
  LearnEvent,
  LearnInputs,
  LearningEnded,
  LearnLaunch,
  PartEnded,
} from "../../../events/learn/events.ts";
import type { LearningPart } from "../../../events/learn/parts.ts";
import { LEARN, LEARNING } from "../../../events/learn/terms.ts";
import type { Launch } from "../../../events/run-events.ts";
import { leadingLaunch, type RunRecord } from "../run-record.ts";
import type { CallRecord, Fold, PassRecord } from "../task-record.ts";

export interface LearnCall extends CallRecord {
  /** Learning has gone on from its result, whatever that was. */
  isSettled?: boolean;
}

export interface LearnPass extends PassRecord {
  calls: Map<string, LearnCall>;
  inputs: LearnInputs;
  parts: PartEnded[];
  stages: DistillingEnded[];
  /** A pass that ended ok has one of these two. */
  wanted?: LearningPart;
  learned?: LearningEnded;
}

export const learnFold: Fold<LearnPass> = {
  open: (pass) => ({ ...(pass as LearnPass), parts: [], stages: [] }),
  apply({ pass }, event: LearnEvent) {
    if (pass?.generation !== event.generation) return;
    if (event.type === "part.ended") pass.parts.push(event);
    if (event.type === "stage.ended") pass.stages.push(event);
    if (event.type === "part.wanted") pass.wanted = event.part;
    if (event.type === "learning.ended") pass.learned = event;
    if (event.type === "task.ended" && event.status === "ok")
      for (const call of pass.calls.values()) call.isSettled = true;
  },
};

/** The latest of learn's own launches. Undefined for a run of another method. */
export function learnLaunchOf(record: RunRecord): LearnLaunch | undefined {
  const launch = leadingLaunch(record);
  return launch?.pins.method.name === LEARN.name ? (launch as LearnLaunch) : undefined;
}

/** The pass of that launch, once it has one. */
export function learnPassOf(record: RunRecord): LearnPass | undefined {
  const pass = record.tasks.get(LEARNING)?.pass;
  return pass && pass.launch === learnLaunchOf(record)?.launch ? (pass as LearnPass) : undefined;
}

/** Every launch that has run a harness on the test tasks. */
export function testsOf({ launches }: RunRecord): (Launch & { pins: ComparePins })[] {
  return launches.filter((launch): launch is Launch & { pins: ComparePins } => launch.pins.partOf?.step === "test");
}
