// What went wrong and what to do about it, in the words of the command line and the viewer alike.
import { AGENT_OF_ROLE, WorkRole } from "../../events/role.ts";
import type { Heartbeat } from "../../events/work.ts";
import type { RunStatus } from "../../machines/run.ts";
import { counted } from "../base/wording.ts";
import type { CallRecord, PassRecord } from "./task-record.ts";

export const STOPPED: RunStatus[] = ["paused", "interrupted", "cancelled"];
export const LAUNCH_AGAIN = "launch again, which pays only for what failed and what reads it";

type EndedCall = Pick<CallRecord, "role" | "outcome">;

export function nextStepAfter({ role, outcome }: EndedCall): string | undefined {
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
export function nextStepsOf(status: PassRecord["status"], calls: Iterable<EndedCall>): string[] {
  if (status === null || status === "ok") return [];
  const steps = new Set([...calls].flatMap((call) => nextStepAfter(call) ?? []));
  return steps.size > 0 ? [...steps] : [LAUNCH_AGAIN];
}

const MEANINGS: Record<string, string> = {
  partial: "a step failed, and the task went on with what the others gave",
  "base-failed": "no rollout under the base harness could be used, so nothing was refined or delivered",
  halted: 'an event in its log does not fit the method; "harness2 verify" names it',
};

/** A bad ending's one word, explained. */
export function meaningOf(status: PassRecord["status"]): string | undefined {
  return status === null ? undefined : MEANINGS[status];
}

export const TO_CONTINUE = 'To continue, repeat the command that started it, or use "harness2 resume".';

export function nextStepOfLaunch(status: RunStatus): string | undefined {
  return STOPPED.includes(status) ? TO_CONTINUE : undefined;
}

/** A line for each role whose calls wait for a worker that nobody offers. `waiting` has each such call's role. */
export function unservedLines(waiting: WorkRole[], beats: Heartbeat[], channel: string): string[] {
  return WorkRole.options.flatMap((role) => {
    const isWanted = (post: Heartbeat["serves"][number]) => post.run === channel && post.role === role;
    const calls = waiting.filter((one) => one === role).length;
    if (calls === 0 || beats.some(({ serves }) => serves.some(isWanted))) return [];
    const [lack = 'start "harness2 worker"'] = beats.flatMap(({ worker, lacks }) =>
      lacks.filter(isWanted).map(({ problem }) => `${worker} cannot take it: ${problem}`),
    );
    return [`no worker offers the ${role} (${counted(calls, "call")} waiting); ${lack}`];
  });
}
