import type { AnyStateMachine } from "xstate";
import { callMachine } from "../../../machines/call.ts";
import { runMachine } from "../../../machines/run.ts";
import { allMethods } from "../../decisions/methods.ts";
import { type Chart, chartOf } from "./chart.ts";

/** The engine's machines, with those of every method between them. A machine's name is its id. */
function machines(): AnyStateMachine[] {
  const ofMethods = allMethods().flatMap(({ charts: { task, routes } }) => [
    task,
    ...Object.values(routes).flatMap((route) => (route.kind === "starts" ? route.machine : [])),
  ]);
  return [runMachine, ...new Set(ofMethods), callMachine];
}

export const MACHINE_NAMES = machines().map(({ id }) => id);
export type MachineName = string;

/** Unlike `MACHINE_NAMES`, it knows the methods that were registered after this module was loaded. */
export const isMachineName = (name: string) => machines().some(({ id }) => id === name);

export function machineChart(name: MachineName): Chart {
  const machine = machines().find(({ id }) => id === name);
  if (!machine) throw new Error(`there is no machine "${name}"`);
  return chartOf(machine);
}
