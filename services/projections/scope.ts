import type { Digest } from "../../events/digest.ts";
import type { LaunchPins, TaskStream } from "../../events/launch.ts";
import type { PinnedTask } from "../../events/refine/terms.ts";
import type { SharedLessons } from "../../events/run-events.ts";
import type { PassInputs } from "../../events/task-events.ts";
import { agentDigest } from "../../machines/call-key.ts";

/** A launch's pins with the blobs that they name read in: all that decisions take from outside the log. */
export interface Scope {
  launch: number;
  pins: LaunchPins;
  tasks: TaskStream;
  taskById: Map<string, PinnedTask>;
  /** In stream order. */
  domains: Map<string, PinnedTask[]>;
  shared: SharedLessons;
  agents: PassInputs["agents"];
}

export function newScope(launch: number, pins: LaunchPins, tasks: TaskStream, shared: SharedLessons): Scope {
  const domains = new Map<string, PinnedTask[]>();
  for (const task of tasks) {
    const members = domains.get(task.domain) ?? [];
    members.push(task);
    domains.set(task.domain, members);
  }
  const digest = (name: keyof LaunchPins["agents"]): Digest => agentDigest(pins.agents[name]);
  const agents = { solver: digest("solver"), improver: digest("improver"), selector: digest("selector") };
  return { launch, pins, tasks, taskById: new Map(tasks.map((task) => [task.id, task])), domains, shared, agents };
}

export function inputsFor({ pins, agents }: Scope, task: PinnedTask): PassInputs {
  const { k, modes, control, pool, rules, harness, prompts, library, retry } = pins;
  return { task, k, modes, control, pool, rules, harness, prompts, library, retry, agents };
}
