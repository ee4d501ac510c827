// What each arm of a task delivered, and so what there is to grade.
import type { FailureKind } from "../../../events/agent.ts";
import type { Digest } from "../../../events/digest.ts";
import type { Outcome } from "../../../events/outcome.ts";
import { type Arm, CONTROL, Mode } from "../../../events/refine/terms.ts";
import type { TaskEventOf } from "../../../events/task-events.ts";
import { baseLabels, controlLabels, roundsOf, stageLabels } from "../../../machines/refine/labels.ts";
import type { CallRecord, PassRecord } from "../task-record.ts";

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

function callsNamed(pass: PassRecord, ids: string[]): CallRecord[] {
  return ids.flatMap((id) => pass.calls.get(id) ?? []);
}

function ofBases(pass: PassRecord): Delivery {
  const calls = callsNamed(pass, baseLabels(pass.inputs.k));
  if (calls.filter(({ outcome }) => outcome).length < pass.inputs.k) return { ...NOT_RUN, calls };
  const ran = calls.filter(({ outcome }) => !isOutage(outcome));
  const outputs = ran.map(({ outcome }) => (outcome?.kind === "rollout" && outcome.delivered ? outcome.output : null));
  return { ...NOT_RUN, calls, outputs, problem: ran.length === 0 ? "every base call failed" : null };
}

function ofSelection(selection: TaskEventOf<"selection.made"> | undefined, calls: CallRecord[]): Delivery {
  if (!selection) return { ...NOT_RUN, calls };
  const failed = calls.find(({ id, role, outcome }) => {
    if (!isOutage(outcome) || role === "reflector") return false;
    // A failed rollout is one candidate fewer, and an outage only where none was left.
    const wasCandidate = selection.dropped.some(
      ({ label }) => id === label || id === `${selection.mode}/${label}/rollout`,
    );
    return role !== "solver" || (wasCandidate && !selection.chosen);
  });
  const problem = failed ? `the ${failed.role}'s call failed` : null;
  const outputs = failed ? [] : [selection.chosen?.output ?? null];
  return { outputs, problem, calls, fellBack: 0, selectionFallback: selection.fallback };
}

function ofMode(pass: PassRecord, mode: Mode, bases: CallRecord[]): Delivery {
  const record = pass.modes[mode];
  const stages = stageLabels(roundsOf(mode, pass.inputs.k)).map((label) => record?.stages.get(label));
  const whole = stages.every((stage) => stage !== undefined);
  const delivery = ofSelection(whole ? record?.selection : undefined, record?.calls ?? []);
  return { ...delivery, calls: [...bases, ...delivery.calls], fellBack: stages.filter((stage) => stage?.error).length };
}

export function deliveriesOf(pass: PassRecord): Map<ArmName, Delivery> {
  const { inputs } = pass;
  const bases = ofBases(pass);
  const deliveries = new Map<ArmName, Delivery>([["base", bases]]);
  const unlessBaseFailed = (delivery: Delivery): Delivery =>
    pass.status === "base-failed"
      ? { ...delivery, outputs: bases.problem ? [] : [null], problem: bases.problem }
      : delivery;
  if (inputs.control) {
    const calls = callsNamed(pass, [...controlLabels(inputs.k), `${CONTROL}/select`]);
    deliveries.set(CONTROL, unlessBaseFailed(ofSelection(pass.control, calls)));
  }
  for (const mode of Mode.options) {
    if (inputs.modes.includes(mode) || pass.modes[mode])
      deliveries.set(mode, unlessBaseFailed(ofMode(pass, mode, bases.calls)));
  }
  return deliveries;
}
