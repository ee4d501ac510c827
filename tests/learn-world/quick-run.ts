// A run with no time and no faults: the real journal and decisions, and agents that answer at once.
import { NO_SPEND } from "../../events/agent.ts";
import type { Digest } from "../../events/digest.ts";
import { LOG_KINDS, type LogKind } from "../../events/logs.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { AnyBrief } from "../../events/work.ts";
import { briefFor } from "../../machines/pass.ts";
import { putValue } from "../../services/base/blobs/blobs.ts";
import type { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { agendaOf } from "../../services/decisions/agenda.ts";
import { decideTogether, type TaskCommand } from "../../services/decisions/commands.ts";
import { intakeOf, supplierFor } from "../../services/decisions/intake.ts";
import type { Supplier, Turn } from "../../services/decisions/policy.ts";
import { passOf } from "../../services/decisions/state.ts";
import { newCursors } from "../../services/decisions/turns.ts";
import type { Waiting } from "../../services/decisions/waiting.ts";
import { sealOf } from "../../services/projections/run-record.ts";
import type { Scope } from "../../services/projections/scope.ts";
import { Journal } from "../../services/store/journal/journal.ts";
import { parseLogged } from "../../services/store/log.ts";
import type { Premises } from "./crew.ts";

const MAX_STEPS = 10_000;
const TRANSCRIPT = { prompt: null, trajectory: null };

/** Answers a call. Equal keys must get equal answers. */
export type Agents = (brief: AnyBrief, key: Digest, scope: Scope) => Outcome | Promise<Outcome>;

/** A message of either log. */
export interface Stored {
  kind: LogKind;
  bytes: Uint8Array;
}

export class QuickRun implements Premises {
  readonly name = "quick";
  readonly main: Journal;
  readonly grades: Journal;

  /** `stored` holds both logs in the order of writing, and grows. It has no other writer. */
  constructor(
    readonly blobs: MemoryBlobs,
    readonly agents: Agents,
    readonly stored: Stored[] = [],
  ) {
    [this.main, this.grades] = LOG_KINDS.map((kind) => this.#journal(kind));
  }

  #journal(kind: LogKind): Journal {
    const { stored } = this;
    const own = stored.filter((message) => message.kind === kind);
    return new Journal({
      run: this.name,
      kind,
      async append(_, bytes) {
        stored.push({ kind, bytes });
        return own.push({ kind, bytes });
      },
      async *read({ from = 1, skip } = {}) {
        for (let seq = from; seq <= own.length; seq++)
          if (!skip?.(seq)) yield parseLogged(seq, own[seq - 1].bytes, kind);
      },
    });
  }

  async work(journal: Journal, scope: Scope): Promise<void> {
    const { state } = journal;
    const [cursors, supplier] = [newCursors(scope), supplierFor(state.record, scope)];
    for (let step = 0; step < MAX_STEPS; step++) {
      const { turns, commands, runEvents, offers, end } = agendaOf(state, scope, cursors);
      if (end) {
        const seal = await putValue(this.blobs, sealOf(state.record));
        await journal.appendToRun(() => [{ type: "launch.ended", launch: scope.launch, status: end, seal }]);
        return;
      }
      await journal.appendToRun(() => runEvents);
      for (const command of commands) await carryOut(journal, scope, [command]);
      for (const turn of turns)
        await carryOut(journal, scope, [await this.#commandFor(journal, scope, supplier, turn)]);
      for (const task of new Set(offers.map(({ task }) => task)))
        await this.#answer(
          journal,
          scope,
          offers.filter((offer) => offer.task === task),
        );
    }
    throw new Error("the launch never ended");
  }

  async #commandFor({ state }: Journal, scope: Scope, supplier: Supplier, { task, supply: name }: Turn) {
    const supply = name && supplier.suppliesFor(task).find((supply) => supply.name === name);
    if (supply?.value) await putValue(this.blobs, supply.value);
    if (supply) return { type: "supplyPass", task: task.id, supply };
    const readers = { blobs: this.blobs, leaks: async () => false };
    const intake = await intakeOf(readers, scope, supplier, task, state.record.tasks.get(task.id));
    return { type: "takeUpTask", task: task.id, intake };
  }

  /** One task's calls. */
  async #answer(journal: Journal, scope: Scope, offers: Waiting[]): Promise<void> {
    const { state } = journal;
    const lease = { type: "claimCall", launch: scope.launch, worker: this.name, claim: this.name, attached: true };
    const claims = offers.map((offer) => ({ ...offer, ...lease }));
    await carryOut(journal, scope, claims);
    const reports = [];
    for (const { task, generation, call, attempt } of offers) {
      const { key } = state.record.tasks.get(task).pass.calls.get(call);
      const outcome = await this.agents(briefFor(passOf(state, task), call), key, scope);
      const result = { outcome, spend: NO_SPEND, transcript: TRANSCRIPT };
      reports.push({ type: "reportCall", task, generation, call, attempt, ...result });
    }
    await carryOut(journal, scope, reports);
  }
}

function carryOut(journal: Journal, scope: Scope, commands: TaskCommand[]): Promise<boolean> {
  const [{ task }] = commands;
  return journal.appendToTask(task, (time) => decideTogether(journal.state, scope, task, commands, time));
}
