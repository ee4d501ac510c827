import type { AttemptRef } from "../../events/call-events.ts";
import type { WaitingCall } from "../../machines/pass.ts";
import type { Scope } from "../projections/scope.ts";
import { type State, wantsOf } from "./state.ts";

export type Waiting = AttemptRef & WaitingCall;

/** The open tasks that this launch has taken up. Any other may be stale, so it starts no call. */
export function tasksTakenUp({ open, record }: State, scope: Pick<Scope, "launch">): string[] {
  return [...open.keys()].filter((task) => record.tasks.get(task)?.pass?.launch === scope.launch);
}

/** The attempts that wait for a worker, those of older passes first. */
export function waitingCalls(state: State, scope: Pick<Scope, "launch">): Waiting[] {
  return tasksTakenUp(state, scope).flatMap((task) => {
    const generation = state.record.tasks.get(task)?.pass?.generation ?? 0;
    return wantsOf(state, task)?.workers.map((waiting) => ({ task, generation, ...waiting })) ?? [];
  });
}
