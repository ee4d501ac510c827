import { isOk, type Outcome, type Rollout } from "../../events/outcome.ts";

/** A worker that answers a solver's call with anything but a rollout has failed that call. */
export function asRollout(outcome: Outcome | null | undefined): Rollout {
  if (outcome?.kind === "rollout" || outcome?.kind === "failed") return outcome;
  return { kind: "failed", failure: "error", message: "no rollout came back" };
}

/** Why a rollout is not ok, or undefined if it is. */
export function whyNotOk(rollout: Rollout): string | undefined {
  if (rollout.kind === "failed") {
    return `${rollout.failure === "withheld" ? "it was withheld" : "the call failed"}: ${rollout.message}`;
  }
  return isOk(rollout) ? undefined : "the solver left no trajectory: it printed, said and did nothing";
}
