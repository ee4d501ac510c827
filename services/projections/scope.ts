import type { LaunchPins } from "../../events/launch.ts";
import type { PinnedTask } from "../../events/task.ts";
import type { PassInputs } from "../../events/task-events.ts";
import { agentDigest } from "../../machines/call-key.ts";
import { grouped } from "../base/lists.ts";
import type { Method } from "./method.ts";

/** A launch's pins with the blobs that they name read in: all that decisions take from outside the log. */
export interface Scope<Pins extends LaunchPins = LaunchPins> {
  method: Method;
  launch: number;
  pins: Pins;
  tasks: PinnedTask[];
  taskById: Map<string, PinnedTask>;
  /** In stream order. */
  domains: Map<string, PinnedTask[]>;
  agents: PassInputs["agents"];
}

export function newScope<Pins extends LaunchPins>(
  method: Method,
  launch: number,
  pins: Pins,
  tasks: PinnedTask[],
): Scope<Pins> {
  const domains = new Map(grouped(tasks, ({ domain }) => domain));
  const agents = Object.fromEntries(Object.entries(pins.agents).map(([name, agent]) => [name, agentDigest(agent)]));
  return { method, launch, pins, tasks, taskById: new Map(tasks.map((task) => [task.id, task])), domains, agents };
}

export function inputsFor({ method, pins, agents }: Scope, task: PinnedTask): PassInputs {
  // A method's list of tasks may say more of each, which then reaches a pass through its own inputs.
  const { id, domain, request, input, checkout, container, rubric } = task;
  const { prompts, retry } = pins;
  return {
    task: {
      id,
      domain,
      request,
      input,
      ...(checkout && { checkout }),
      ...(container && { container }),
      ...(rubric && { rubric }),
    },
    prompts,
    retry,
    agents,
    ...method.projection.inputsOf(pins, task),
  };
}
