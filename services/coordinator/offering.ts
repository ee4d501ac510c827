import { attemptId } from "../../events/call-events.ts";
import type { WorkRole } from "../../events/refine/terms.ts";
import type { Offerable } from "../decisions/waiting.ts";
import type { Store } from "../store/connection.ts";
import { offers } from "../store/work.ts";

/** Puts each waiting attempt before the workers once, and again if its offer went missing. */
export class Offering {
  readonly #store: Store;
  readonly #run: string;
  #offered = new Map<string, { role: WorkRole; missed: boolean }>();

  constructor(store: Store, run: string) {
    this.#store = store;
    this.#run = run;
  }

  /** The roles for which an attempt is on offer. */
  get roles(): Set<WorkRole> {
    return new Set([...this.#offered.values()].map(({ role }) => role));
  }

  /** `due` is every attempt that should be on offer now. */
  async offer(due: Offerable[]): Promise<void> {
    const before = this.#offered;
    const sending: Promise<void>[] = [];
    this.#offered = new Map();
    for (const { task, generation, call, attempt, role } of due) {
      const offer = { task, generation, call, attempt };
      const id = attemptId(offer);
      this.#offered.set(id, before.get(id) ?? { role, missed: false });
      if (!before.has(id)) sending.push(offers.send(this.#store, this.#run, role, offer));
    }
    await Promise.all(sending);
  }

  /** An attempt that is unclaimed while its queue is empty, twice in a row, was taken by a worker that died. */
  async forgetMissing(): Promise<void> {
    for (const role of this.roles) {
      const queued = await offers.count(this.#store, this.#run, role).catch(() => undefined);
      for (const [id, offered] of this.#offered) {
        if (offered.role !== role) continue;
        if (queued === 0 && offered.missed) this.#offered.delete(id);
        offered.missed = queued === 0;
      }
    }
  }
}
