// What each arm of a task delivered, and so what there is to grade.

import type { FailureKind } from "../../../events/agent.ts";
import type { Digest } from "../../../events/digest.ts";
import { type Outcome, verificationOf } from "../../../events/outcome.ts";
import type { RefineEventOf, RefinePins } from "../../../events/refine/events.ts";
import { type Arm, armsOf, CONTROL, Mode, TRIAGE } from "../../../events/refine/terms.ts";
import type { PlannedCall } from "../../../machines/outline.ts";
import { type Arms, type Delivery, NOT_RUN } from "../arms.ts";
import type { CallRecord } from "../task-record.ts";
import type { RefinePass } from "./record.ts";
import { plannedBases, plannedControl, plannedStages, rolloutOfCandidate } from "./shape.ts";

type RefineArm = "base" | Arm;

/** What an agent did itself, by leaking or by reaching its own limit, is no outage. */
const OWN_DOING: FailureKind[] = ["withheld", "evidence", "limit"];

function isOutage(outcome: Outcome | undefined): boolean {
  return outcome?.kind === "failed" && !OWN_DOING.includes(outcome.failure);
}

function callsNamed(pass: RefinePass, planned: Pick<PlannedCall, "id">[]): CallRecord[] {
  return planned.flatMap(({ id }) => pass.calls.get(id) ?? []);
}

/** What every mode needs first: the bases, and any triage. */
export function callsBeforeModes(pass: RefinePass): CallRecord[] {
  return callsNamed(pass, [...plannedBases(pass.inputs), { id: TRIAGE }]);
}

function ofBases(pass: RefinePass): Delivery {
  const planned = plannedBases(pass.inputs);
  const calls = callsNamed(pass, planned);
  if (calls.filter(({ outcome }) => outcome).length < planned.length) return { ...NOT_RUN, calls, rollouts: [] };
  const ran = calls.filter(({ outcome }) => !isOutage(outcome));
  const outputs = ran.map(
    ({ outcome }) =>
      verificationOf(outcome) ?? (outcome?.kind === "rollout" && outcome.delivered ? outcome.output : null),
  );
  const rollouts = calls.flatMap(({ outcome }, index) => (isOutage(outcome) ? [] : [index + 1]));
  return { ...NOT_RUN, calls, outputs, rollouts, problem: ran.length === 0 ? "every base call failed" : null };
}

/** Equal outputs may have different rewards, so this goes by the rollout that the candidate had, or shared. */
function verificationOfChoice(pass: RefinePass, { mode, chosen }: RefineEventOf<"selection.made">): Digest | undefined {
  if (!chosen || !pass.inputs.task.container) return undefined;
  const shares = mode === CONTROL ? undefined : pass.modes[mode]?.stages.get(chosen.label)?.shares;
  const call = rolloutOfCandidate(pass.inputs, mode, shares ?? chosen.label);
  return verificationOf(call && pass.calls.get(call.id)?.outcome);
}

function ofSelection(
  pass: RefinePass,
  selection: RefineEventOf<"selection.made"> | undefined,
  calls: CallRecord[],
): Delivery {
  if (!selection) return { ...NOT_RUN, calls };
  const failed = calls.find(({ id, role, outcome }) => {
    if (!isOutage(outcome) || role === "reflector") return false;
    // A failed rollout is one candidate fewer, and an outage only where none was left.
    const wasCandidate = selection.dropped.some(
      ({ label }) => id === rolloutOfCandidate(pass.inputs, selection.mode, label)?.id,
    );
    return role !== "solver" || (wasCandidate && !selection.chosen);
  });
  const problem = failed ? `the ${failed.role}'s call failed` : null;
  const outputs = failed ? [] : [verificationOfChoice(pass, selection) ?? selection.chosen?.output ?? null];
  return { ...NOT_RUN, outputs, problem, calls, selectionFallback: selection.fallback };
}

function ofMode(pass: RefinePass, mode: Mode): Delivery {
  const record = pass.modes[mode];
  const stages = plannedStages(pass.inputs, mode).map((label) => record?.stages.get(label));
  // A thrifty pass may skip any stage.
  const whole = pass.inputs.thrifty || stages.every((stage) => stage !== undefined);
  const delivery = ofSelection(pass, whole ? record?.selection : undefined, record?.calls ?? []);
  const calls = [...callsBeforeModes(pass), ...delivery.calls];
  return { ...delivery, calls, fellBack: stages.filter((stage) => stage?.error).length };
}

function deliveriesOf(pass: RefinePass): Map<RefineArm, Delivery> {
  const { inputs } = pass;
  const bases = ofBases(pass);
  const deliveries = new Map<RefineArm, Delivery>([["base", bases]]);
  const unlessBaseFailed = (delivery: Delivery): Delivery =>
    pass.status === "base-failed"
      ? { ...delivery, outputs: bases.problem ? [] : [null], problem: bases.problem }
      : delivery;
  if (inputs.control) {
    const calls = callsNamed(pass, plannedControl(inputs));
    deliveries.set(CONTROL, unlessBaseFailed(ofSelection(pass, pass.control, calls)));
  }
  for (const mode of Mode.options) {
    if (inputs.modes.includes(mode) || pass.modes[mode]) deliveries.set(mode, unlessBaseFailed(ofMode(pass, mode)));
  }
  for (const [arm, delivery] of deliveries) {
    const failedRollouts = delivery.calls.filter(({ role, outcome }) => role === "solver" && isOutage(outcome)).length;
    deliveries.set(arm, { ...delivery, failedRollouts });
  }
  return deliveries;
}

export const refineArms: Arms<RefinePass, RefinePins> = {
  planned: (pins) => ["base", ...armsOf(pins)],
  samples: ({ k }) => k,
  deliveries: deliveriesOf,
};
