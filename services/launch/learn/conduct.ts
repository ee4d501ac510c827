// Carries out what learn's chart wants. It decides no order, and keeps nothing that is not in the log.

import type { ComparePins } from "../../../events/compare/events.ts";
import type { Digest } from "../../../events/digest.ts";
import type { LearnPins } from "../../../events/learn/events.ts";
import { keyOfPart, type LearningPart, type PartOutcome } from "../../../events/learn/parts.ts";
import { learnReason, sayOfLearn } from "../../../events/learn/reasons.ts";
import type { LearnStep } from "../../../events/learn/terms.ts";
import type { Reason } from "../../../events/reason.ts";
import { because } from "../../../events/reasons.ts";
import { OUT_OF_BUDGET } from "../../agents/wallet.ts";
import { type BlobReader, type CheckedBlobs, putValue } from "../../base/blobs/blobs.ts";
import { getFiles } from "../../base/blobs/folder.ts";
import { sum } from "../../base/lists.ts";
import { alwaysOnChars } from "../../harness/always-on.ts";
import { textsOf } from "../../harness/texts.ts";
import { evaluationOf } from "../../outputs/eval/evaluation.ts";
import { mean } from "../../outputs/statistics/bootstrap.ts";
import { compareMethod } from "../../projections/compare/method.ts";
import type { CompareRecord } from "../../projections/compare/record.ts";
import type { Grades } from "../../projections/grade/grades.ts";
import { learnPassOf } from "../../projections/learn/record.ts";
import { refineMethod } from "../../projections/refine/method.ts";
import { chainHead, isLive, latestLaunch, launchNumber, type RunRecord } from "../../projections/run-record.ts";
import { newScope } from "../../projections/scope.ts";
import { DONE, type LaunchStanding, launchStanding, type Summary } from "../../projections/summary.ts";
import { isSameLaunch, type Proposal } from "../start.ts";
import { type Course, comparisonsOf, MAX_PARTS, type PartLaunch, practiceOf } from "./parts.ts";
import { practisedIn, storePractice } from "./practice.ts";
import { type Showing, winnerOfFinal, winnerOfHeat } from "./race.ts";

/** One for each part, one that the budget cuts off, and the last, which finds no part wanted. */
const MAX_TURNS = MAX_PARTS + 2;

/** Which step is under way. `label` names the candidate that is racing. */
export interface StepNews {
  step: LearnStep;
  round: number | null;
  label?: string | undefined;
}

/** All that conducting touches. The planted world hands it the same, in memory. */
export interface Crew {
  record: RunRecord;
  blobs: CheckedBlobs;
  /** Starts a launch in the main log, and drives it until it stops. */
  launch(proposal: Proposal, news: StepNews): Promise<Summary>;
  /** Grades what the latest launch delivered. */
  judge(): Promise<LaunchStanding>;
  grades(): Promise<Grades>;
  /** What the test is to be left of the budget. */
  heldBackUsd(course: Course): Promise<number>;
}

/** Unwinds a learning whose launch has stopped before its end. */
class Stop extends Error {
  constructor(readonly standing: LaunchStanding) {
    super(standing.status);
  }
}

function stalled(reasonCode: Reason): Stop {
  return new Stop({ status: "paused", reason: sayOfLearn(reasonCode), reasonCode });
}

function checkDone({ status, reason, reasonCode }: LaunchStanding): void {
  if (status !== "done") throw new Stop({ status, reason, reasonCode });
}

/** Results are read from the latest launch. Where another process has started a later one, they are not this step's. */
function checkLatest({ record }: Crew, { pins }: Proposal): void {
  const latest = latestLaunch(record);
  const isElsewhere = !latest || !isSameLaunch(latest.pins, pins) || isLive(record);
  checkDone(launchStanding(record, isElsewhere ? because("goes-on-elsewhere") : undefined));
}

async function launchToTheEnd(crew: Crew, proposal: Proposal, news: StepNews): Promise<Summary> {
  const summary = await crew.launch(proposal, news);
  checkLatest(crew, proposal);
  return summary;
}

async function sizeOf(blobs: BlobReader, harness: Digest): Promise<Showing["growth"]> {
  const files = await getFiles(blobs, harness);
  return [alwaysOnChars(textsOf(files)), sum([...files.values()].map(({ length }) => length))];
}

async function practise(
  crew: Crew,
  course: Course,
  { current, round }: LearningPart & { step: "practise" },
): Promise<PartOutcome> {
  const { pins, tasks } = practiceOf(course, current);
  await putValue(crew.blobs, tasks);
  const summary = await launchToTheEnd(
    crew,
    { pins, fields: await sharedOf(crew, course) },
    { step: "practise", round },
  );
  const practice = practisedIn(crew.record, newScope(refineMethod, launchNumber(crew.record), pins, tasks));
  if (practice.tasks === 0)
    throw stalled(
      learnReason("step-failed-everywhere", { step: "practice", problem: summary.tasks[0]?.errors[0] ?? "" }),
    );
  return storePractice(crew.blobs, practice);
}

async function compare(crew: Crew, { pins: plain, tasks }: PartLaunch<ComparePins>, names: string[], news: StepNews) {
  const { record, blobs } = crew;
  const sizes = await Promise.all(plain.entrants.map(({ harness }) => sizeOf(blobs, harness)));
  const pins = {
    ...plain,
    described: sizes.map(([alwaysOnChars], index) => ({ name: names[index] ?? "", alwaysOnChars })),
  };
  await putValue(blobs, tasks);
  const summary = await launchToTheEnd(crew, { pins }, news);
  const scope = newScope(compareMethod, launchNumber(record), pins, tasks);
  if (pins.by === "grades") {
    const judged = await crew.judge();
    checkLatest(crew, { pins });
    checkDone(judged);
  }
  const grades = await crew.grades();
  const result = evaluationOf({ record: record as CompareRecord, scope }, grades, summary);
  return { result, sizes, grades: (pins.by === "grades" && chainHead(grades.record, null)?.hash) || null };
}

/** A heat that was stopped begins again with its first candidate, whose results all serve again. */
async function race(crew: Crew, course: Course, part: LearningPart & { step: "heat" | "final" }): Promise<PartOutcome> {
  const { step, round, candidates } = part;
  const showings: Showing[] = [];
  let grades: Digest | null = null;
  for (const [index, comparison] of comparisonsOf(course, part).entries()) {
    const label = candidates[index]?.label ?? "";
    const {
      result,
      sizes,
      grades: head,
    } = await compare(crew, comparison, [label, "the current harness"], { step, round, label });
    const lead = mean(result.tasks.flatMap(({ difference }) => difference ?? []));
    if (lead === null)
      throw stalled(learnReason("step-failed-everywhere", { step, problem: result.tasks[0]?.leftOut ?? "" }));
    const [own = [0, 0], current = [0, 0]] = sizes;
    showings.push({ label, lead, growth: [own[0] - current[0], own[1] - current[1]] });
    grades = head;
  }
  return { kind: "raced", winner: (step === "heat" ? winnerOfHeat : winnerOfFinal)(showings), grades };
}

async function perform(crew: Crew, course: Course, part: LearningPart): Promise<PartOutcome> {
  if (part.step === "practise") return practise(crew, course, part);
  if (part.step !== "test") return race(crew, course, part);
  const [test] = comparisonsOf(course, part) as [PartLaunch<ComparePins>];
  const { result, grades } = await compare(crew, test, ["the learned harness", "your harness"], {
    step: "test",
    round: null,
  });
  return { kind: "tested", verdict: result.verdict, grades };
}

async function sharedOf({ blobs }: Crew, { shared }: Course): Promise<{ shared: Digest | null }> {
  return { shared: shared.length > 0 ? await putValue(blobs, shared) : null };
}

/** One launch of learn's own. It gives the part that is wanted next, or undefined when learning has ended. */
async function walk(crew: Crew, course: Course, round: number | null): Promise<LearningPart | undefined> {
  await launchToTheEnd(crew, { pins: course.pins, fields: await sharedOf(crew, course) }, { step: "distil", round });
  const pass = learnPassOf(crew.record);
  if (pass?.status !== "ok") throw stalled(pass?.errors[0] ?? learnReason("between-steps"));
  return pass.wanted;
}

/** The round to end with, where the budget stopped a later one and an earlier one has a harness to test. */
function lastAffordableRound({ record }: Crew, { reasonCode }: LaunchStanding): number | undefined {
  const isOutOfMoney =
    reasonCode?.code === "budget-spent" ||
    (reasonCode?.code === "call-blocked" && String(reasonCode.message).includes(OUT_OF_BUDGET.message));
  const pass = learnPassOf(record);
  if (!isOutOfMoney || pass?.wanted?.step === "test" || pass?.inputs.lastAffordableRound) return undefined;
  const won = pass?.parts.flatMap(({ part, outcome }) =>
    part.step === "final" && outcome.kind === "raced" && outcome.winner ? part.round : [],
  );
  return won?.at(-1);
}

/** Launches learn's chart and the parts that it wants in turn. */
export async function conduct(crew: Crew, start: Course): Promise<LaunchStanding> {
  let { pins } = start;
  let round: number | null = null;
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const heldBackUsd = pins.budgetUsd === null ? undefined : await crew.heldBackUsd({ ...start, pins });
    const course = { ...start, pins: { ...pins, heldBackUsd } };
    try {
      const part = await walk(crew, course, round);
      if (!part) return DONE;
      pins = { ...pins, outcomes: { ...pins.outcomes, [keyOfPart(part)]: await perform(crew, course, part) } };
      round = part.step === "test" ? null : part.round;
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      const last = lastAffordableRound(crew, error.standing);
      if (last === undefined) return error.standing;
      pins = { ...pins, lastAffordableRound: last };
    }
  }
  throw new Error(`a learning has not ended after ${MAX_TURNS} turns`);
}

/** A later launch tries again what the budget cut off. It also runs the test again, which pays only for tasks that were left out. */
export function goingOn(pins: LearnPins): LearnPins {
  const outcomes = Object.entries(pins.outcomes).filter(([, { kind }]) => kind !== "tested");
  return { ...pins, lastAffordableRound: undefined, outcomes: Object.fromEntries(outcomes) };
}
