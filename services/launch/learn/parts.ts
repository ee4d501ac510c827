// The launches of other methods that make up each of learn's parts.

import { ComparePins } from "../../../events/compare/events.ts";
import { COMPARE, Side } from "../../../events/compare/terms.ts";
import { type Digest, digestOf } from "../../../events/digest.ts";
import type { LaunchPins } from "../../../events/launch.ts";
import type { LearnPins } from "../../../events/learn/events.ts";
import type { LearningPart } from "../../../events/learn/parts.ts";
import { LEARN, MAX_ROUNDS } from "../../../events/learn/terms.ts";
import { RefinePins } from "../../../events/refine/events.ts";
import type { SharedLessons } from "../../../events/refine/library.ts";
import { REFINE } from "../../../events/refine/terms.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { contentOf } from "./split.ts";

/** A practice, a heat and a final in each round, and the test. */
export const MAX_PARTS = 3 * MAX_ROUNDS + 1;

/** A learning with its lists of tasks read in. */
export interface Course {
  pins: LearnPins;
  train: PinnedTask[];
  test: PinnedTask[];
  shared: SharedLessons;
}

export interface PartLaunch<Pins extends LaunchPins = LaunchPins> {
  pins: Pins;
  tasks: PinnedTask[];
}

function pinsOfPart({ pins }: Course, step: LearningPart["step"], tasks: PinnedTask[]) {
  const interim = step === "test" ? { isInterim: undefined, heldBackUsd: undefined } : {};
  return { ...pins, ...interim, tasks: digestOf(tasks), partOf: { method: LEARN, step } };
}

export function practiceOf(course: Course, harness: Digest): PartLaunch<RefinePins> {
  const { train: tasks } = course;
  return { tasks, pins: RefinePins.parse({ ...pinsOfPart(course, "practise", tasks), method: REFINE, harness }) };
}

/** The heat's half and the final's. Each round deals them anew, and copies of a task stay together. */
function halvesOf(train: PinnedTask[], round: number): Record<"heat" | "final", PinnedTask[]> {
  const lotOf = (task: PinnedTask) => digestOf([round, contentOf(task)]);
  const lots = [...new Set(train.map(lotOf))].sort();
  const ofHeat = new Set(lots.slice(0, Math.floor(lots.length / 2)));
  return {
    heat: train.filter((task) => ofHeat.has(lotOf(task))),
    final: train.filter((task) => !ofHeat.has(lotOf(task))),
  };
}

/** One for each candidate. A round has rollouts of its own, since the lucky ones that made a harness current would keep it so. */
export function comparisonsOf(
  course: Course,
  part: Exclude<LearningPart, { step: "practise" }>,
): PartLaunch<ComparePins>[] {
  const { pins } = course;
  const { solver, selector } = pins.agents;
  const isTest = part.step === "test";
  const tasks = isTest ? course.test : halvesOf(course.train, part.round)[part.step];
  const pairs = isTest ? [[part.current, pins.harness]] : part.candidates.map(({ harness }) => [harness, part.current]);
  const terms = isTest ? { draw: pins.draw } : { draw: part.round, repeats: 1, failOn: null };
  const upcoming = pairs.slice(1).map(([harness]) => ({ harness, draw: terms.draw }));
  return pairs.map((harnesses, place) => ({
    tasks,
    pins: ComparePins.parse({
      ...pinsOfPart(course, part.step, tasks),
      ...terms,
      ...{ method: COMPARE, keepStale: false, domainsAtOnce: null, described: [], draws: {}, fresh: false, selector },
      agents: { solver, ...(pins.by === "selector" && { selector }) },
      entrants: harnesses.map((harness, index) => ({ side: Side.options[index], harness, draw: terms.draw })),
      ...(place === 0 && upcoming.length > 0 && { upcoming }),
    }),
  }));
}
