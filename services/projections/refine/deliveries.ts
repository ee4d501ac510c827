// What each arm of a task delivered, and so what there is to grade.
import type { FailureKind } from "../../../events/agent.ts";
import type { Digest } from "../../../events/digest.ts";
import type { Outcome } from "../../../events/outcome.ts";
import type { RefineEventOf } from "../../../events/refine/events.ts";
import { type Arm, CONTROL, Mode } from "../../../events/refine/terms.ts";
import type { PinnedTask } from "../../../events/task.ts";
import type { PlannedCall } from "../../../machines/outline.ts";
import { standingPass } from "../changes.ts";
import type { Scope } from "../scope.ts";
import type { CallRecord } from "../task-record.ts";
import type { RefinePass, RefineRecord } from "./record.ts";
import { plannedBases, plannedControl, plannedStages, rolloutOfCandidate } from "./shape.ts";

export type ArmName = "base" | Arm;

export interface Delivery {
  /** One for each base that ran, and one for any other arm. Null is a rollout that delivered nothing. */
  outputs: (Digest | null)[];
  /** Why there is nothing to grade. An outage says nothing of an agent's skill, so it is not a zero. */
  problem: string | null;
  calls: CallRecord[];
  fellBack: number;
  selectionFallback: boolean;
}

const UNFINISHED = "it has not finished";
export const NOT_RUN: Delivery = { outputs: [], problem: UNFINISHED, calls: [], fellBack: 0, selectionFallback: false };

/** What an agent did itself, by leaking or by reaching its own limit, is no outage. */
const OWN_DOING: FailureKind[] = ["withheld", "evidence", "limit"];

export function isOutage(outcome: Outcome | undefined): boolean {
  return outcome?.kind === "failed" && !OWN_DOING.includes(outcome.failure);
}

function callsNamed(pass: RefinePass, planned: PlannedCall[]): CallRecord[] {
  return planned.flatMap(({ id }) => pass.calls.get(id) ?? []);
}

function ofBases(pass: RefinePass): Delivery {
  const planned = plannedBases(pass.inputs);
  const calls = callsNamed(pass, planned);
  if (calls.filter(({ outcome }) => outcome).length < planned.length) return { ...NOT_RUN, calls };
  const ran = calls.filter(({ outcome }) => !isOutage(outcome));
  const outputs = ran.map(({ outcome }) => (outcome?.kind === "rollout" && outcome.delivered ? outcome.output : null));
  return { ...NOT_RUN, calls, outputs, problem: ran.length === 0 ? "every base call failed" : null };
}

function ofSelection(
  { inputs }: RefinePass,
  selection: RefineEventOf<"selection.made"> | undefined,
  calls: CallRecord[],
): Delivery {
  if (!selection) return { ...NOT_RUN, calls };
  const failed = calls.find(({ id, role, outcome }) => {
    if (!isOutage(outcome) || role === "reflector") return false;
    // A failed rollout is one candidate fewer, and an outage only where none was left.
    const wasCandidate = selection.dropped.some(
      ({ label }) => id === rolloutOfCandidate(inputs, selection.mode, label)?.id,
    );
    return role !== "solver" || (wasCandidate && !selection.chosen);
  });
  const problem = failed ? `the ${failed.role}'s call failed` : null;
  const outputs = failed ? [] : [selection.chosen?.output ?? null];
  return { outputs, problem, calls, fellBack: 0, selectionFallback: selection.fallback };
}

function ofMode(pass: RefinePass, mode: Mode, bases: CallRecord[]): Delivery {
  const record = pass.modes[mode];
  const stages = plannedStages(pass.inputs, mode).map((label) => record?.stages.get(label));
  const whole = stages.every((stage) => stage !== undefined);
  const delivery = ofSelection(pass, whole ? record?.selection : undefined, record?.calls ?? []);
  return { ...delivery, calls: [...bases, ...delivery.calls], fellBack: stages.filter((stage) => stage?.error).length };
}

export function deliveriesOf(pass: RefinePass): Map<ArmName, Delivery> {
  const { inputs } = pass;
  const bases = ofBases(pass);
  const deliveries = new Map<ArmName, Delivery>([["base", bases]]);
  const unlessBaseFailed = (delivery: Delivery): Delivery =>
    pass.status === "base-failed"
      ? { ...delivery, outputs: bases.problem ? [] : [null], problem: bases.problem }
      : delivery;
  if (inputs.control) {
    const calls = callsNamed(pass, plannedControl(inputs));
    deliveries.set(CONTROL, unlessBaseFailed(ofSelection(pass, pass.control, calls)));
  }
  for (const mode of Mode.options) {
    if (inputs.modes.includes(mode) || pass.modes[mode])
      deliveries.set(mode, unlessBaseFailed(ofMode(pass, mode, bases.calls)));
  }
  return deliveries;
}

/** What there is to grade, by task. An output that several arms delivered is there once. */
export function outputsToGrade(record: RefineRecord, scope: Scope): Map<PinnedTask, Digest[]> {
  return new Map(
    scope.tasks.map((task) => {
      const pass = standingPass(record, scope, task);
      const outputs = pass ? [...deliveriesOf(pass).values()].flatMap(({ outputs }) => outputs) : [];
      return [task, [...new Set(outputs)].filter((output) => output !== null)];
    }),
  );
}
