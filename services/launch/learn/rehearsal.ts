// What a learning has yet to do, if all goes well and every round adopts a candidate.

import type { ComparePins } from "../../../events/compare/events.ts";
import { type Digest, digestOf } from "../../../events/digest.ts";
import type { LearnEvent, LearnPins } from "../../../events/learn/events.ts";
import { keyOfPart, type LearningPart, type PartOutcome } from "../../../events/learn/parts.ts";
import { LEARNING_TASK, MAX_BATCH_TASKS } from "../../../events/learn/terms.ts";
import type { TaskEventOf } from "../../../events/task-events.ts";
import { decide, type Recall } from "../../../machines/decide.ts";
import { openPass } from "../../../machines/pass.ts";
import { learnPolicy } from "../../decisions/learn/policy.ts";
import { recallFrom } from "../../decisions/resume.ts";
import { learnMethod } from "../../projections/learn/method.ts";
import { launchNumber, type RunRecord } from "../../projections/run-record.ts";
import { inputsFor, newScope } from "../../projections/scope.ts";
import { type Course, comparisonsOf, MAX_PARTS, type PartLaunch, practiceOf } from "./parts.ts";

export type RehearsedStep =
  | { step: "distil"; round: number; calls: number }
  | { step: "practise"; round: number; launches: PartLaunch[] }
  | { step: "heat" | "final" | "test"; round: number | null; launches: PartLaunch<ComparePins>[] };

function expectedOutcome({ train }: Course, part: LearningPart): PartOutcome {
  if (part.step === "test") return { kind: "tested", verdict: null, grades: null };
  if (part.step !== "practise") return { kind: "raced", winner: part.candidates[0]?.label ?? null, grades: null };
  const batches = Array.from({ length: Math.ceil(train.length / MAX_BATCH_TASKS) }, (_, index) =>
    digestOf([part, index]),
  );
  return { kind: "practised", tasks: train.length, batches };
}

/** Walks the real chart on the results that are stored, and on stand-ins for the rest. `unmade` hears of each of those. */
function nextPart(record: RunRecord, pins: LearnPins, unmade: Set<Digest>): LearningPart | undefined {
  const own = LEARNING_TASK;
  const scope = newScope(learnMethod, launchNumber(record) + 1, pins, [own]);
  const stored = recallFrom(record.tasks.get(own.id), scope, learnPolicy);
  const recall: Recall = (call) => {
    const found = stored(call);
    if (found.reuse) return found;
    unmade.add(call.key);
    return {
      ...found,
      reuse: { from: 0, outcome: { kind: "edit", harness: call.key, problems: [], notes: call.key } },
    };
  };
  const opened = {
    type: "pass.opened",
    generation: 1,
    launch: 1,
    inputs: inputsFor(scope, own),
    reasons: [],
    damaged: [],
  } satisfies TaskEventOf<"pass.opened">;
  for (
    let next = decide(openPass(learnMethod.charts, opened), [], 0, recall);
    next.events.length > 0;
    next = decide(next.pass, [], 0, recall)
  ) {
    const wanted = (next.events as LearnEvent[]).find((event) => event.type === "part.wanted");
    if (wanted) return wanted.part;
  }
  return undefined;
}

export function rehearse(record: RunRecord, course: Course): RehearsedStep[] {
  const steps: RehearsedStep[] = [];
  const outcomes = { ...course.pins.outcomes };
  const unmade = new Set<Digest>();
  for (let parts = 0; parts <= MAX_PARTS; parts++) {
    const before = unmade.size;
    const part = nextPart(record, { ...course.pins, outcomes }, unmade);
    if (!part) return steps;
    const round = part.step === "test" ? null : part.round;
    if (unmade.size > before)
      steps.push({ step: "distil", round: round ?? course.pins.rounds, calls: unmade.size - before });
    steps.push(
      part.step === "practise"
        ? { step: part.step, round: part.round, launches: [practiceOf(course, part.current)] }
        : { step: part.step, round, launches: comparisonsOf(course, part) },
    );
    outcomes[keyOfPart(part)] = expectedOutcome(course, part);
  }
  throw new Error(`a rehearsed learning wants more than ${MAX_PARTS} parts`);
}
