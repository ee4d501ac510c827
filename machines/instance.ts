import {
  type AnyActorScope,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  createActor,
  createMachine,
  type EventFromLogic,
  type InputFrom,
  type SnapshotFrom,
} from "xstate";
import type { Want, Wanting } from "./wants.ts";

/** A logged event that the machines do not allow. */
export class IllegalEventError extends Error {
  override readonly name = "IllegalEventError";
}

/** One machine at one moment. It is a value: nothing runs. */
export interface Instance<Machine extends AnyStateMachine> {
  machine: Machine;
  snapshot: SnapshotFrom<Machine>;
  wants: Want[];
}

const neverStarted = createActor(createMachine({}));
const ignore = () => {};

/**
 * XState's `transition` and `initialTransition` build an actor for a scope like this on every call, which costs
 * more than the step. Our machines have no effects or children, so nothing is kept in it and one serves them all.
 */
const INERT_SCOPE: AnyActorScope = {
  self: neverStarted,
  system: neverStarted.system,
  id: "",
  sessionId: "",
  logger: ignore,
  defer: ignore,
  emit: ignore,
  stopChild: ignore,
  actionExecutor: ignore,
};

function at<Machine extends AnyStateMachine>(machine: Machine, snapshot: SnapshotFrom<Machine>): Instance<Machine> {
  const state: AnyMachineSnapshot = snapshot;
  const wanting: Wanting<unknown>[] = Object.values(state.getMeta());
  return { machine, snapshot, wants: wanting.flatMap((meta) => meta.wants(state.context)) };
}

export function start<Machine extends AnyStateMachine>(machine: Machine, input: InputFrom<Machine>): Instance<Machine> {
  return at(machine, machine.getInitialSnapshot(INERT_SCOPE, input) as SnapshotFrom<Machine>);
}

export function restore<Machine extends AnyStateMachine>(
  machine: Machine,
  saved: Pick<AnyMachineSnapshot, "value" | "context">,
): Instance<Machine> {
  return at(machine, machine.resolveState(saved) as SnapshotFrom<Machine>);
}

export function takes<Machine extends AnyStateMachine>(
  instance: Instance<Machine>,
  event: EventFromLogic<Machine>,
): boolean {
  const state: AnyMachineSnapshot = instance.snapshot;
  // A finished machine still answers `can`.
  return state.status === "active" && state.can(event);
}

/** XState would ignore an event that does not fit. In a log that means a fault, so it throws. */
export function step<Machine extends AnyStateMachine>(
  instance: Instance<Machine>,
  event: EventFromLogic<Machine>,
): Instance<Machine> {
  const { machine } = instance;
  const state: AnyMachineSnapshot = instance.snapshot;
  const next = state.status === "active" ? machine.transition(state, event, INERT_SCOPE) : state;
  // An ignored event gives the same snapshot back. So may one that fits, and only then need the guards run again.
  if (next === state && !takes(instance, event)) {
    const value = JSON.stringify(state.value);
    throw new IllegalEventError(`${event.type} does not fit the ${machine.id} machine in state ${value}`);
  }
  return at(machine, next as SnapshotFrom<Machine>);
}
