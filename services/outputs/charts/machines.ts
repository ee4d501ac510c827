import { callMachine } from "../../../machines/call.ts";
import { selectionMachine } from "../../../machines/refine/selection.ts";
import { stageMachine } from "../../../machines/refine/stage.ts";
import { taskMachine } from "../../../machines/refine/task.ts";
import { runMachine } from "../../../machines/run.ts";
import { type Chart, chartOf } from "./chart.ts";

export const MACHINE_NAMES = ["run", "task", "stage", "selection", "call"] as const;
export type MachineName = (typeof MACHINE_NAMES)[number];

const MACHINES = {
  run: runMachine,
  task: taskMachine,
  stage: stageMachine,
  selection: selectionMachine,
  call: callMachine,
};

export function machineChart(name: MachineName): Chart {
  return chartOf(MACHINES[name]);
}
