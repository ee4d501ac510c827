import type { Mode } from "../../../events/refine/terms.ts";
import type { TaskEvent, TaskEventOf } from "../../../events/task-events.ts";
import { baseLabels } from "../../../machines/refine/labels.ts";

/** Counts one pass's rollouts and stages from its events alone, so that it holds where the machines err or are lost. */
export class ModeCounts {
  readonly #generation: number;
  readonly #k: number;
  readonly #endedCalls: string[] = [];
  readonly #endedStages: Mode[] = [];

  constructor({ generation, inputs }: TaskEventOf<"pass.opened">) {
    this.#generation = generation;
    this.#k = inputs.k;
  }

  /** What is wrong with the mode that this event ends, if anything. */
  check(event: TaskEvent): string | undefined {
    if (event.generation !== this.#generation) return undefined;
    if (event.type === "call.ended") this.#endedCalls.push(event.call);
    if (event.type === "stage.ended") this.#endedStages.push(event.mode);
    if (event.type !== "mode.ended") return undefined;
    const [k, { mode }] = [this.#k, event];
    const bases = baseLabels(k);
    const isRollout = (call: string) =>
      bases.includes(call) || (call.startsWith(`${mode}/`) && call.endsWith("/rollout"));
    const rollouts = this.#endedCalls.filter(isRollout).length;
    const stages = this.#endedStages.filter((of) => of === mode).length;
    if (rollouts === 4 * k && stages === 3 * k) return undefined;
    return `${mode} ended with ${rollouts} rollouts and ${stages} stages, where k=${k} makes ${4 * k} and ${3 * k}`;
  }
}
