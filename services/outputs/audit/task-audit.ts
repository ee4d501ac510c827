import { type Digest, digestOf } from "../../../events/digest.ts";
import { AGENT_OF_ROLE } from "../../../events/refine/terms.ts";
import type { TaskEvent, TaskEventOf } from "../../../events/task-events.ts";
import { keyOf } from "../../../machines/call-key.ts";
import { IllegalEventError } from "../../../machines/instance.ts";
import { briefFor, evolve, openPass, type Pass } from "../../../machines/pass.ts";
import { ModeCounts } from "./mode-counts.ts";

/** Runs one task's events through fresh machines, and checks what the machines take on trust. */
export class TaskAudit {
  /** Dropped when the pass ends, so that memory does not grow with the run. */
  #pass: Pass | undefined;
  #generation = 0;
  /** After a fault, all until the next pass would only repeat it. */
  #isAdrift = false;
  /** Results may have been missed while adrift. */
  #hasGaps = false;
  #keys = new Map<string, Digest>();
  /** The digest of each result, by generation and key. */
  readonly #results = new Map<string, Digest>();
  #counts: ModeCounts | undefined;

  loseTrack(): void {
    this.#isAdrift = true;
    this.#hasGaps = true;
  }

  /** What is wrong with the next event, if anything. */
  check(event: TaskEvent, time: number): string[] {
    const problem =
      event.type === "pass.opened" ? this.#open(event) : this.#isAdrift ? undefined : this.#step(event, time);
    if (problem) this.loseTrack();
    const miscount = this.#counts?.check(event);
    if (event.type === "task.ended" || event.type === "task.halted") this.#close();
    return [problem, miscount].filter((found) => found !== undefined);
  }

  #open(event: TaskEventOf<"pass.opened">): string | undefined {
    const follows = this.#isAdrift || event.generation === this.#generation + 1;
    this.#close();
    this.#pass = openPass(event);
    this.#counts = new ModeCounts(event);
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
    if (event.type === "call.ended")
      this.#results.set(`${event.generation} ${this.#keys.get(event.call)}`, digestOf(event.outcome));
    const opensCall = event.type === "call.requested" || event.type === "call.reused";
    return opensCall ? this.#checkOpening(this.#pass, event) : undefined;
  }

  #close(): void {
    this.#pass = undefined;
    this.#keys = new Map();
    this.#counts = undefined;
  }

  #checkOpening(pass: Pass, event: TaskEventOf<"call.requested" | "call.reused">): string | undefined {
    const brief = briefFor(pass, event.call);
    const key = brief && keyOf(brief, pass.task.snapshot.context.inputs.agents[AGENT_OF_ROLE[brief.role]]).key;
    if (key !== event.key) return `the key of ${event.call} is not that of what it read`;
    this.#keys.set(event.call, key);
    const isAsLogged =
      event.type === "call.requested" || this.#results.get(`${event.from} ${key}`) === digestOf(event.outcome);
    return isAsLogged || this.#hasGaps ? undefined : `${event.call} reuses a result that no earlier pass has`;
  }
}
