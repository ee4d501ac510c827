import type { Reads } from "../../events/call-events.ts";
import type { Digest } from "../../events/digest.ts";
import type { LaunchPins } from "../../events/launch.ts";
import { isOk, type Outcome } from "../../events/outcome.ts";
import { AGENT_OF_ROLE, type Role } from "../../events/refine/terms.ts";
import type { Recall } from "../../machines/decide.ts";
import { armsOf } from "../../machines/refine/labels.ts";
import { type CallRecord, readsOf, type TaskRecord } from "./task-record.ts";

export const DAMAGED = "a stored result is missing or damaged";

function isUsable(outcome: Outcome, { rules }: LaunchPins): boolean {
  switch (outcome.kind) {
    case "rollout":
      return isOk(outcome) && (outcome.delivered || rules.deliverable === "state");
    case "no-lesson":
      return outcome.problem === undefined;
    default:
      return outcome.kind !== "failed" && outcome.kind !== "invalid-choice";
  }
}

/** Why a result must not serve again although its key is the same. */
export function whyRedo(
  { outcome, limits, role, failedArms, damaged }: CallRecord,
  pins: LaunchPins,
): string | undefined {
  if (!outcome) return undefined;
  if (damaged) return DAMAGED;
  const limit = "stoppedAt" in outcome ? outcome.stoppedAt : undefined;
  if (limit) {
    const agent = AGENT_OF_ROLE[role];
    const unlimited = Number.POSITIVE_INFINITY;
    const raised = (pins.agents[agent][limit] ?? unlimited) > (limits?.[limit] ?? unlimited);
    if (raised) return `the ${agent}'s ${limit} was raised`;
  }
  const endedOk = failedArms !== undefined && !armsOf(pins).some((arm) => failedArms.includes(arm));
  return endedOk || isUsable(outcome, pins) ? undefined : "an earlier call gave nothing usable";
}

function describeChange(before: Reads, now: Reads, role: Role): string {
  const words: [keyof Reads, string][] = [
    ["prompt", `${now.promptName}.md`],
    ["request", "the task's text"],
    ["input", "the task's input"],
    ["agent", `the ${AGENT_OF_ROLE[role]}`],
    ["harness", "its harness"],
    ["library", "the library"],
    ["evidence", "its evidence"],
  ];
  const changed = words.filter(([part]) => before[part] !== now[part]).map(([, name]) => name);
  return `${changed.join(" and ") || "the method"} changed`;
}

function earlierResults(task: TaskRecord | undefined, call: string): CallRecord[] {
  return [...(task?.results.values() ?? [])].filter(({ id }) => id === call);
}

/** `damaged` holds the keys that a pass now being opened has found damaged, and the log does not show yet. */
export function recallFrom(task: TaskRecord | undefined, pins: LaunchPins, damaged: Digest[] = []): Recall {
  return ({ id, role, key, reads }) => {
    const same = task?.results.get(key);
    if (!same?.outcome) {
      const last = earlierResults(task, id).at(-1);
      return { reason: last ? describeChange(readsOf(last), reads, role) : "it has no result yet" };
    }
    const reason = damaged.includes(key) ? DAMAGED : whyRedo(same, pins);
    if (reason) return { reason };
    return {
      reason: isUsable(same.outcome, pins) ? "nothing that it reads has changed" : "its task ended ok",
      reuse: { from: same.from, outcome: same.outcome },
    };
  };
}

/** The same choice on the same evidence confirms the earlier record, reason included, which ends the cascade. */
export function confirmed(task: TaskRecord | undefined, call: string, outcome: Outcome): Outcome {
  const asked = task?.pass?.calls.get(call);
  if (outcome.kind !== "choice" || !asked) return outcome;
  const earlier = earlierResults(task, call).findLast(
    (result) =>
      result.outcome?.kind === "choice" &&
      result.outcome.id === outcome.id &&
      (["evidence", "request", "input"] as const).every((part) => readsOf(result)[part] === readsOf(asked)[part]),
  );
  return earlier?.outcome ?? outcome;
}
