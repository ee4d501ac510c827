import { isOk, type Outcome, type Rollout } from "../../events/outcome.ts";
import type { Reason } from "../../events/reason.ts";
import { refineReason } from "../../events/refine/reasons.ts";
import { NO_ROLLOUT } from "./told.ts";

/** A worker that answers a solver's call with anything but a rollout has failed that call. */
export function asRollout(outcome: Outcome | null | undefined): Rollout {
  if (outcome?.kind === "rollout" || outcome?.kind === "failed") return outcome;
  return NO_ROLLOUT;
}

/** Why a rollout is not ok, or undefined if it is. */
export function whyNotOk(rollout: Rollout): Reason | undefined {
  if (rollout.kind === "failed") {
    return refineReason(rollout.failure === "withheld" ? "withheld" : "call-failed", { message: rollout.message });
  }
  const { stoppedAt } = rollout;
  return isOk(rollout) ? undefined : refineReason("no-trajectory", stoppedAt ? { stoppedAt } : {});
}
