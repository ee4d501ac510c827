import type { AgentSettings } from "../../events/agent.ts";
import type { ComparePins } from "../../events/compare/events.ts";
import type { DecidedBy } from "../../events/compare/terms.ts";
import { agentFor } from "../../events/launch.ts";
import type { LearnStep } from "../../events/learn/terms.ts";
import { WorkRole } from "../../events/role.ts";
import type { Rubric } from "../../events/rubric.ts";
import type { PinnedTask } from "../../events/task.ts";
import { sum } from "../base/lists.ts";
import {
  type Basis,
  basisOf,
  type CostsElsewhere,
  costsIn,
  type Range,
  totalOf,
  usdOf,
} from "../decisions/forecast.ts";
import { methodOf } from "../decisions/methods.ts";
import { type Plan, planOf } from "../decisions/plan.ts";
import type { Course, PartLaunch } from "../launch/learn/parts.ts";
import { type RehearsedStep, rehearse } from "../launch/learn/rehearsal.ts";
import { expectedResolution, type Resolution } from "../outputs/statistics/resolution.ts";
import { launchNumber } from "../projections/run-record.ts";
import { newScope } from "../projections/scope.ts";
import { roundUsd } from "../projections/spend.ts";
import { costsElsewhere, judgeBasis } from "./forecasting.ts";
import type { RunSoFar } from "./launch-steps.ts";

/** A candidate may be dearer than any harness so far. */
const TEST_MARGIN = 1.25;

export interface PlannedStep {
  step: LearnStep;
  /** Null for the test. */
  round: number | null;
  tasks: number;
  /** Grading aside. */
  calls: Range;
  /** How many of `calls.max` compare a pair of outputs. */
  pairCalls: number;
  /** The questions that a judge's model may be asked. */
  questions: number;
  /** With that judging. Null while a role has neither an earlier call nor a price to go by. */
  usd: Range | null;
}

/** What is left to do, if every round adopts a candidate. Triage, equal candidates and a lost race make it less. */
export interface LearnPlan extends Pick<Plan, "run" | "calls" | "usd" | "basis" | "spentUsd" | "budgetUsd"> {
  by: DecidedBy;
  split: { train: string[]; test: string[] };
  steps: PlannedStep[];
  /** The part of the budget that only the test may spend. It is worked out again before each step. */
  heldBackUsd: number;
  /** What the test could show, if its tasks are like those of the simulation. */
  resolution: Resolution;
}

export interface Forecaster extends RunSoFar {
  rubricOf(task: PinnedTask): Promise<Pick<Rubric, "criteria"> | undefined>;
  judge(): Promise<AgentSettings>;
}

const times = (calls: number): Range => ({ min: calls, max: calls });

async function judgingOf(forecaster: Forecaster, launches: PartLaunch<ComparePins>[]): Promise<Basis[]> {
  const [first] = launches;
  if (first?.pins.by !== "grades") return [];
  let criteria = 0;
  for (const task of first.tasks) criteria += (await forecaster.rubricOf(task))?.criteria.length ?? 0;
  if (criteria === 0) return [];
  const calls = { min: criteria, max: criteria * (launches.length + 1) * first.pins.repeats };
  return [await judgeBasis(forecaster.store, forecaster.record.name, { agent: await forecaster.judge(), calls })];
}

async function basesOf(
  forecaster: Forecaster,
  elsewhere: CostsElsewhere,
  { pins }: Course,
  step: RehearsedStep,
): Promise<Basis[]> {
  const { record, blobs } = forecaster;
  if (step.step === "distil")
    return [
      await basisOf(
        { role: "composer", calls: times(step.calls), agent: pins.agents.improver },
        costsIn(record, "composer"),
        elsewhere,
      ),
    ];
  const bases: Basis[] = [];
  for (const [index, { pins, tasks }] of step.launches.entries()) {
    const scope = { ...newScope(methodOf(pins.method), launchNumber(record) + 1, pins, tasks), shared: [] };
    const { basis } = await planOf({ blobs, leaks: async () => false }, record, scope, elsewhere);
    // A heat's first launch makes the rollouts of all.
    bases.push(...basis.filter(({ role }) => index === 0 || role !== "solver"));
  }
  return step.step === "practise" || bases.length === 0
    ? bases
    : [...bases, ...(await judgingOf(forecaster, step.launches))];
}

/** Until calls have been measured, the test is left its share of the calls. It never needs more than its calls' limits. */
function heldBackFor({ pins }: Course, test: Basis[], shareOfCalls: number): number {
  if (pins.budgetUsd === null) return 0;
  const limitOf = ({ role }: Basis) => (role === "judge" ? undefined : agentFor(pins, role).maxUsd);
  const ceiling = sum(test.map((basis) => basis.calls.max * (limitOf(basis) ?? Number.POSITIVE_INFINITY)));
  const isMeasured = test.some(({ samples }) => samples > 0);
  const known = usdOf(test.filter(({ usdPerCall }) => usdPerCall));
  // A call starts only when its whole limit fits.
  const lastCall = Math.max(0, ...test.map((basis) => limitOf(basis) ?? 0));
  const expected = isMeasured
    ? (known?.max ?? 0) * TEST_MARGIN + lastCall
    : Math.max(known?.min ?? 0, pins.budgetUsd * shareOfCalls);
  return roundUsd(Math.min(expected, ceiling));
}

export async function learnPlanOf(forecaster: Forecaster, course: Course): Promise<LearnPlan> {
  const { store, record } = forecaster;
  const { pins, train, test } = course;
  const elsewhere = costsElsewhere(store, record.name);
  const [steps, all]: [PlannedStep[], Basis[]] = [[], []];
  let ofTest: Basis[] = [];
  for (const rehearsed of rehearse(record, course)) {
    const { step, round } = rehearsed;
    const bases = await basesOf(forecaster, elsewhere, course, rehearsed);
    const callsOf = (isWanted: (role: WorkRole) => boolean) =>
      totalOf(bases.filter(({ role }) => isWanted(role)).map(({ calls }) => calls));
    steps.push({
      ...{ step, round, tasks: step === "distil" ? train.length : (rehearsed.launches[0]?.tasks.length ?? 0) },
      calls: callsOf((role) => role !== "judge"),
      pairCalls: step === "practise" ? 0 : callsOf((role) => role === "selector").max,
      questions: callsOf((role) => role === "judge").max,
      usd: usdOf(bases),
    });
    all.push(...bases);
    if (step === "test") ofTest = bases;
  }
  const basis = WorkRole.options.flatMap((role) => {
    const own = all.filter((each) => each.role === role);
    return own.slice(0, 1).map((first) => ({ ...first, calls: totalOf(own.map(({ calls }) => calls)) }));
  });
  const calls = totalOf(steps.map(({ calls }) => calls));
  const share = (steps.find(({ step }) => step === "test")?.calls.max ?? 0) / Math.max(calls.max, 1);
  return {
    ...{ run: record.name, by: pins.by, split: { train: train.map(({ id }) => id), test: test.map(({ id }) => id) } },
    ...{ steps, calls, usd: usdOf(basis), basis, spentUsd: record.ledger.total.usd, budgetUsd: pins.budgetUsd },
    heldBackUsd: heldBackFor(course, ofTest, share),
    resolution: expectedResolution({ ...pins, tasks: test.length }),
  };
}
