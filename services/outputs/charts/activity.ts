import {
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  createActor,
  type EventFromLogic,
  getStateNodes,
  type InputFrom,
  type InspectionEvent,
} from "xstate";
import type { Instance } from "../../../machines/instance.ts";
import { type ChartTransition, transitionOf } from "./chart.ts";

/** The ids of the states that an instance is in, with all their parents. */
export function activeStates(instance: Instance<AnyStateMachine>): string[] {
  const snapshot: AnyMachineSnapshot = instance.snapshot;
  return [...new Set(getStateNodes(instance.machine.root, snapshot.value).map(({ id }) => id))];
}

/** The transitions that an event takes, in order and with the eventless ones that follow. None if it does not fit. */
export function transitionsTaken<Machine extends AnyStateMachine>(
  instance: Instance<Machine>,
  event: EventFromLogic<Machine>,
): ChartTransition[] {
  const snapshot: AnyMachineSnapshot = instance.snapshot;
  if (snapshot.status !== "active") return [];
  const taken: ChartTransition[] = [];
  // Only an actor's inspector is told of transitions. The machines have no effects, so this one leaves no trace.
  const actor = createActor<AnyStateMachine>(instance.machine, { snapshot, inspect: collectInto(taken) });
  actor.start().send(event as AnyEventObject);
  return taken;
}

/** The eventless transitions that a machine takes as it starts. */
export function transitionsAtStart<Machine extends AnyStateMachine>(
  machine: Machine,
  input: InputFrom<Machine>,
): ChartTransition[] {
  const taken: ChartTransition[] = [];
  createActor<AnyStateMachine>(machine, { input, inspect: collectInto(taken) });
  return taken;
}

function collectInto(taken: ChartTransition[]) {
  return (seen: InspectionEvent) => {
    if (seen.type === "@xstate.microstep") taken.push(...seen._transitions.map(transitionOf));
  };
}
