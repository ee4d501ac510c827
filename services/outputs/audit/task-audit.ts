import { type Digest, digestOf } from "../../../events/digest.ts";
import { isEvent, type TaskEvent, type TaskEventOf } from "../../../events/task-events.ts";
import type { Charts } from "../../../machines/charts.ts";
import { IllegalEventError } from "../../../machines/instance.ts";
import { contextOf, evolve, openPass, type Pass } from "../../../machines/pass.ts";

/** Runs one task's events through fresh machines, and checks what the machines take on trust. */
export class TaskAudit {
  /** Dropped when the pass ends, so that memory does not grow with the run. */
  #pass: Pass | undefined;
  #generation = 0;
  /** Set after a fault: until the next pass, every event would only be reported as the same fault again. */
  #isAdrift = false;
  /** Results may have been missed while adrift. */
  #hasGaps = false;
  #keys = new Map<string, Digest>();
  /** The digest of each result, by generation and key. */
  readonly #results = new Map<string, Digest>();

  loseTrack(): void {
    this.#isAdrift = true;
    this.#hasGaps = true;
  }

  /** What is wrong with the next event, if anything. */
  check(event: TaskEvent, time: number, charts: Charts): string | undefined {
    const problem = isEvent(event, "pass.opened")
      ? this.#open(event, charts)
      : this.#isAdrift
        ? undefined
        : this.#step(event, time);
    if (problem) this.loseTrack();
    if (isEvent(event, "task.ended", "task.halted")) this.#close();
    return problem;
  }

  #open(event: TaskEventOf<"pass.opened">, charts: Charts): string | undefined {
    const follows = this.#isAdrift || event.generation === this.#generation + 1;
    this.#close();
    this.#pass = openPass(charts, event);
    this.#generation = event.generation;
    this.#isAdrift = false;
    return follows ? undefined : `pass ${event.generation} does not follow from the one before`;
  }

  #step(event: TaskEvent, time: number): string | undefined {
    if (!this.#pass) {
      const mayComeLate = event.type === "pass.kept" || event.type === "call.refused";
      return mayComeLate ? undefined : `${event.type} is in no open pass`;
    }
    try {
      this.#pass = evolve(this.#pass, event, time);
    } catch (error) {
      if (!(error instanceof IllegalEventError)) throw error;
      return error.message;
    }
    if (isEvent(event, "call.ended"))
      this.#results.set(`${event.generation} ${this.#keys.get(event.call)}`, digestOf(event.outcome));
    return isEvent(event, "call.requested", "call.reused") ? this.#checkOpening(this.#pass, event) : undefined;
  }

  #close(): void {
    this.#pass = undefined;
    this.#keys = new Map();
  }

  #checkOpening(pass: Pass, event: TaskEventOf<"call.requested" | "call.reused">): string | undefined {
    const request = pass.calls.get(event.call)?.request;
    const key = request && pass.charts.keyOf(contextOf(pass), request).key;
    if (key !== event.key) return `the key of ${event.call} is not that of what it read`;
    this.#keys.set(event.call, key);
    const isAsLogged =
      event.type === "call.requested" || this.#results.get(`${event.from} ${key}`) === digestOf(event.outcome);
    return isAsLogged || this.#hasGaps ? undefined : `${event.call} reuses a result that no earlier pass has`;
  }
}
