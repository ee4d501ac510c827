import {
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type EventFromLogic,
  type InputFrom,
  initialTransition,
  type SnapshotFrom,
  transition,
} from "xstate";
import type { Want, Wanting } from "./wants.ts";

/** Raised when old logs would no longer fit the machines. */
export const MACHINE_VERSION = 1;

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

function at<Machine extends AnyStateMachine>(machine: Machine, snapshot: SnapshotFrom<Machine>): Instance<Machine> {
  const state: AnyMachineSnapshot = snapshot;
  const wanting: Wanting<unknown>[] = Object.values(state.getMeta());
  return { machine, snapshot, wants: wanting.flatMap((meta) => meta.wants(state.context)) };
}

export function start<Machine extends AnyStateMachine>(machine: Machine, input: InputFrom<Machine>): Instance<Machine> {
  return at(machine, initialTransition(machine, input)[0]);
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
  const { machine, snapshot } = instance;
  if (!takes(instance, event)) {
    const state = JSON.stringify((snapshot as AnyMachineSnapshot).value);
    throw new IllegalEventError(`${event.type} does not fit the ${machine.id} machine in state ${state}`);
  }
  return at(machine, transition(machine, snapshot, event)[0]);
}
