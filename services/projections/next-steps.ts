import { AGENT_OF_ROLE } from "../../events/role.ts";
import type { CallRecord, PassRecord } from "./task-record.ts";

const LAUNCH_AGAIN = "launch again, which pays only for what failed and what reads it";

function nextStepAfter({ role, outcome }: CallRecord): string | undefined {
  const agent = AGENT_OF_ROLE[role];
  switch (outcome?.kind) {
    case "failed":
      if (outcome.stoppedAt) return `raise agents.${agent}.${outcome.stoppedAt}, and ${LAUNCH_AGAIN}`;
      if (outcome.failure === "withheld") return "keep the task's grading files where the solver cannot read them";
      if (outcome.failure === "setup")
        return `try the setup or the image with "harness2 check --only-tasks TASK", mend it, and ${LAUNCH_AGAIN}`;
      if (outcome.failure === "evidence")
        return "rename or remove the file that is named, in the task's input or the harness";
      return `try the ${agent} with "harness2 check --live", mend what it reports, and ${LAUNCH_AGAIN}`;
    case "invalid-choice":
      return `${LAUNCH_AGAIN}; if the selector's reply is invalid again, give a new run a stronger selector`;
    case "rollout":
      if (outcome.delivered) return undefined;
      if (outcome.stoppedAt) return `raise agents.${agent}.${outcome.stoppedAt}, and ${LAUNCH_AGAIN}`;
      return 'read the rollout in "harness2 ui": the solver must save its work in output/ (in a repository, change a file), or the settings say "deliverable: reply"';
    default:
      return undefined;
  }
}

/** What a person can do about a pass that ended badly, one sentence for each different cause. */
export function nextStepsOf({ status, calls }: PassRecord): string[] {
  if (status === null || status === "ok") return [];
  const steps = new Set([...calls.values()].flatMap((call) => nextStepAfter(call) ?? []));
  return steps.size > 0 ? [...steps] : [LAUNCH_AGAIN];
}
