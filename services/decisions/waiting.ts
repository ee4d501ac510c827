import type { AttemptRef } from "../../events/call-events.ts";
import type { WorkRole } from "../../events/refine/terms.ts";
import type { WaitingCall } from "../../machines/pass.ts";
import type { Scope } from "../projections/scope.ts";
import { type State, wantsOf } from "./state.ts";

export type Waiting = AttemptRef & WaitingCall;
export type Offerable = Omit<Waiting, "role"> & { role: WorkRole };

/** The open tasks that this launch has taken on. Any other may be stale, so it starts no call. */
export function admittedTasks({ open, record }: State, scope: Scope): string[] {
  return [...open.keys()].filter((task) => record.tasks.get(task)?.pass?.launch === scope.launch);
}

/** The attempts that wait for a worker, those of older passes first. */
export function waitingCalls(state: State, scope: Scope): Waiting[] {
  return admittedTasks(state, scope).flatMap((task) => {
    const generation = state.record.tasks.get(task)?.pass?.generation ?? 0;
    return wantsOf(state, task)?.workers.map((waiting) => ({ task, generation, ...waiting })) ?? [];
  });
}
