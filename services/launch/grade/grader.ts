import { attemptId } from "../../../events/call-events.ts";
import type { GradeEvent } from "../../../events/grade/events.ts";
import type { Answer, ClaimCall, Queue, WorkerCommand } from "../../../events/work.ts";
import { Chores } from "../../base/chores.ts";
import { following } from "../../base/signals.ts";
import { UserError } from "../../base/user-error.ts";
import { sweeps } from "../../coordinator/leases.ts";
import { Offering } from "../../coordinator/offering.ts";
import { type Lease, leasesIn } from "../../projections/ledger.ts";
import type { Store } from "../../store/connection.ts";
import type { GradeJournal } from "../../store/journal/grade-journal.ts";
import { answers, inbox, queues, type Received } from "../../store/work.ts";
import type { Inquiry } from "./inquiry.ts";

export interface GraderParts {
  store: Store;
  journal: GradeJournal;
  inquiry: Inquiry;
  queue: Queue;
  onVerdict(): void;
}

/** The coordinator of one judging. Unlike a launch, a judging has only one at a time. */
class Grader {
  readonly #parts: GraderParts;
  readonly #channel: string;
  readonly #stopped: AbortController;
  readonly #chores = new Chores(() => this.#stopped.abort());
  readonly #offering: Offering;
  #stop: { reason: string | null } | undefined;
  #started = false;

  constructor(parts: GraderParts, leave: AbortSignal) {
    this.#parts = parts;
    this.#channel = parts.queue.run;
    this.#stopped = following(leave);
    this.#offering = new Offering(parts.store, this.#channel);
  }

  async grade(): Promise<string | null> {
    const { store, journal, inquiry, queue, onVerdict } = this.#parts;
    journal.on("message", ({ events, time }) => {
      for (const event of events) inquiry.evolve(event, time);
      if (events[0]?.type === "call.reported") onVerdict();
    });
    await Promise.all([inbox.open(store, this.#channel), queues.open(store, queue)]);
    this.#chores.add(this.#serveInbox());
    this.#chores.add(this.#sweep());
    await this.#chores.finished();
    await queues.close(store, this.#channel);
    return this.#stop?.reason ?? null;
  }

  #log(task: string, decide: () => GradeEvent[]): Promise<void> {
    const { journal, queue } = this.#parts;
    return journal.append(task, () => {
      if (journal.record.judging?.judging !== queue.launch)
        throw new UserError("Another judge has taken over this run");
      return decide();
    });
  }

  #tick(): void {
    if (!this.#started || this.#stopped.signal.aborted) return;
    const { offers, stop } = this.#parts.inquiry.outstanding();
    this.#stop ??= stop;
    if (this.#stop && this.#parts.journal.record.ledger.inFlight.size === 0) this.#stopped.abort();
    else this.#chores.add(this.#offering.offer(offers.filter(({ notBefore }) => notBefore <= Date.now())));
  }

  async #serveInbox(): Promise<void> {
    for await (const received of inbox.receive(this.#parts.store, this.#channel, this.#stopped.signal)) {
      this.#chores.add(this.#hear(received));
    }
  }

  async #hear({ value: command, done }: Received<WorkerCommand>): Promise<void> {
    const { store, inquiry } = this.#parts;
    if (command.type === "reportCall") {
      await this.#log(command.task, () => inquiry.report(command));
    } else {
      await this.#log(command.task, () => (this.#stop ? [] : inquiry.claim(command)));
      await answers.send(store, command.worker, this.#answerTo(command));
    }
    done();
    this.#tick();
  }

  #answerTo(command: ClaimCall): Answer {
    const { task, generation, call, attempt, claim } = command;
    const gap = this.#parts.inquiry.gap(call);
    const granted = this.#parts.journal.record.ledger.inFlight.get(attemptId(command))?.lease.claim === claim;
    if (!gap || !granted) return { type: "declined", claim };
    return {
      type: "granted",
      claim,
      run: this.#channel,
      task,
      generation,
      call,
      attempt,
      brief: gap.brief,
      agent: gap.agent,
    };
  }

  async #lose(leases: Lease[]): Promise<void> {
    const { inFlight } = this.#parts.journal.record.ledger;
    for (const lease of leases) {
      const { task, generation, call, attempt } = lease;
      await this.#log(task, () =>
        inFlight.has(attemptId(lease)) ? [{ type: "call.lost", generation, call, attempt }] : [],
      );
    }
  }

  /** Verdicts that waited in the inbox count before any question is asked again. */
  async #sweep(): Promise<void> {
    const { store, journal, queue } = this.#parts;
    const { signal } = this.#stopped;
    const { ledger } = journal.record;
    await inbox.drained(store, this.#channel, signal);
    // A worker that shared a process with an earlier judge is gone with it. Any other may yet bring its verdict.
    await this.#lose(leasesIn(ledger).filter(({ attached }) => attached));
    this.#started = true;
    this.#tick();
    for await (const expired of sweeps(store, queue, ledger, signal)) {
      await this.#lose(expired);
      await this.#offering.forgetMissing();
      this.#tick();
    }
  }
}

/** Resolves to why it had to stop early, or to null. */
export function grade(parts: GraderParts, leave: AbortSignal): Promise<string | null> {
  return new Grader(parts, leave).grade();
}
