// What a seed of `--learn` runs. The agents are scripted, so each race is won or lost by chance.
import { BLIND_MODE, type DecidedBy } from "../../../events/compare/terms.ts";
import { digestOf } from "../../../events/digest.ts";
import { keyOfPart } from "../../../events/learn/parts.ts";
import { MAX_BATCH_TASKS } from "../../../events/learn/terms.ts";
import type { Outcome } from "../../../events/outcome.ts";
import type { AnyBrief } from "../../../events/work.ts";
import type { MemoryBlobs } from "../../../services/base/blobs/memory-blobs.ts";
import type { Course } from "../../../services/launch/learn/parts.ts";
import { storePractice } from "../../../services/launch/learn/practice.ts";
import { courseOf, type Stocked } from "../../learn-world/course.ts";
import { isDoomed, MAX_USD, outcomeOf, type Project, type Settings, termsOf } from "../scenario.ts";
import type { Random } from "../world.ts";

const SIZES = { train: 3, test: 2 };
const MAX_FIRST_BUDGET_CALLS = 60;

export interface Learning {
  by: DecidedBy;
  rounds: number;
  candidates: number;
  /** The first round's practice comes from another run, and takes two batches. */
  borrows: boolean;
  /** The user's own harness delivers nothing in a race, so the first round has a winner. */
  startsWeak: boolean;
  /** The label of a distiller that never answers. */
  failing: string | null;
}

export function learningOf(random: Random): { project: Project; settings: Settings } {
  const learning: Learning = {
    by: random.pick(["grades", "selector"]),
    rounds: random.pick([1, 2, 2, 3]),
    candidates: random.pick([1, 2, 3]),
    borrows: random.fraction() < 0.4,
    startsWeak: random.fraction() < 0.5,
    failing: random.pick([null, null, "distil2", "distil3-batch1"]),
  };
  const budgetUsd = random.fraction() < 0.6 ? random.between(1, MAX_FIRST_BUDGET_CALLS) * MAX_USD : null;
  return {
    project: { domains: [], learning, deadlyRole: random.pick([null, null, null, "reflector"]) },
    settings: { budgetUsd, draft: null, sliced: budgetUsd !== null && random.fraction() < 0.5 },
  };
}

async function borrowed({ pins, train: [task] }: Course, blobs: MemoryBlobs) {
  const { harness } = pins;
  const evidence = Array.from({ length: MAX_BATCH_TASKS + 1 }, (_, index) => ({
    ...{ task: { ...task, id: `elsewhere/${index}` }, mode: "parallel" },
    ...{ start: harness, adopted: harness, output: task.input, entry: null },
  }));
  const key = keyOfPart({ step: "practise", round: 1, current: harness });
  return { [key]: await storePractice(blobs, { tasks: evidence.length, evidence }) };
}

export async function stockedFor({ by, rounds, candidates, borrows }: Learning, settings: Settings): Promise<Stocked> {
  const { course, blobs } = await courseOf({ repeats: 1 }, SIZES);
  const { agent, terms } = termsOf(settings);
  const agents = { solver: agent, improver: agent, selector: agent };
  const outcomes = borrows ? await borrowed(course, blobs) : {};
  return { blobs, course: { ...course, pins: { ...course.pins, ...terms, by, rounds, candidates, agents, outcomes } } };
}

/** A distiller is often rejected. The first always ends with a harness of its own, so that every round has a race. */
export function answerIn(project: Project, brief: AnyBrief, { course, blobs }: Stocked): Outcome {
  if (isDoomed(project, brief)) return { kind: "failed", failure: "error", message: "it broke" };
  if (project.learning.startsWeak && brief.harness === course.pins.harness && brief.mode === BLIND_MODE)
    return { ...outcomeOf(brief, blobs), delivered: false };
  if (!("batches" in brief)) return outcomeOf(brief, blobs);
  const isFirst = brief.label.startsWith("distil1");
  const { output: own } = outcomeOf({ ...brief, role: "solver" }, blobs);
  const edit = { ...outcomeOf(brief, blobs), ...(isFirst && { harness: own }) };
  const isRejected = digestOf(["admission", brief]) < "6" && !(isFirst && brief.problems.length > 0);
  return { ...edit, problems: isRejected ? ["it is too long"] : [] };
}
