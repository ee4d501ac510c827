import type { AgentSettings } from "../../../events/agent.ts";
import { attemptId } from "../../../events/call-events.ts";
import type { GradeEvent, JudgeBrief } from "../../../events/grade/events.ts";
import type { RetryPolicy } from "../../../events/launch.ts";
import type { ClaimCall, ReportCall } from "../../../events/work.ts";
import { callMachine } from "../../../machines/call.ts";
import { type Instance, start, step, takes } from "../../../machines/instance.ts";
import type { TimedEvent } from "../../../machines/wants.ts";
import type { Offerable } from "../../decisions/waiting.ts";
import type { GradeRecord } from "../../projections/grade/record.ts";
import { leasesIn } from "../../projections/ledger.ts";
import { roundUsd } from "../../projections/spend.ts";

/** Only this many questions have a machine at once, however many a run has. */
const MAX_OPEN_QUESTIONS = 256;

/** A verdict that is missing. */
export interface Gap {
  call: string;
  brief: JudgeBrief;
  agent: AgentSettings;
}

export interface InquiryTerms {
  judging: number;
  retry: RetryPolicy;
  /** The most that all judging of the run may cost, earlier judging included. */
  capUsd: number;
}

/** One judging: each gap is a call, with the same machine, fence and retries as the method's calls. It does no I/O. */
export class Inquiry {
  readonly #grades: GradeRecord;
  readonly #terms: InquiryTerms;
  readonly #gaps: Iterator<Gap>;
  readonly #open = new Map<string, Gap & { instance: Instance<typeof callMachine> }>();

  constructor(grades: GradeRecord, terms: InquiryTerms, gaps: Iterable<Gap>) {
    this.#grades = grades;
    this.#terms = terms;
    this.#gaps = gaps[Symbol.iterator]();
  }

  gap(call: string): Gap | undefined {
    return this.#open.get(call);
  }

  /** What should be on offer, or else why nothing more can be. Neither means that only calls in flight remain. */
  outstanding(): { offers: Offerable[]; stop?: { reason: string | null } } {
    this.#openMore();
    const offers: Offerable[] = [];
    let room = this.#room();
    let reason: string | undefined;
    const held = new Set(leasesIn(this.#grades.ledger).map(({ call }) => call));
    for (const [call, { brief, agent, instance }] of this.#open) {
      const [want] = held.has(call) ? [] : instance.wants;
      if (want?.kind === "pause") return { offers: [], stop: { reason: `the judge cannot go on: ${want.reason}` } };
      if (want?.kind !== "worker") continue;
      room = roundUsd(room - (agent.maxUsd ?? 0));
      if (room < 0) reason = `the next call may cost $${agent.maxUsd}, past the budget; raise --budget-usd to go on`;
      if (room < 0) break;
      const attempt = instance.snapshot.context.attempt + 1;
      offers.push({
        task: brief.task,
        generation: this.#terms.judging,
        call,
        attempt,
        role: "judge",
        notBefore: want.notBefore,
      });
    }
    const isStill = offers.length === 0 && this.#grades.ledger.inFlight.size === 0;
    return { offers, stop: isStill ? { reason: reason ?? null } : undefined };
  }

  claim({ type: _, task: __, ...command }: ClaimCall): GradeEvent[] {
    const open = this.#open.get(command.call);
    if (!open || command.generation !== this.#terms.judging) return [];
    const { timeoutSeconds, maxTurns, maxUsd = null } = open.agent;
    const claimed = { type: "call.claimed", ...command, limits: { timeoutSeconds, maxTurns, maxUsd } } as const;
    const fits = roundUsd(this.#room() - (maxUsd ?? 0)) >= 0;
    return fits && takes(open.instance, { ...claimed, time: 0 }) ? [claimed] : [];
  }

  /** Also takes a verdict that an earlier judging paid for and did not live to hear. */
  report(command: ReportCall): GradeEvent[] {
    const { type: _, task: __, outcome, ...attempt } = command;
    const { inFlight, lost } = this.#grades.ledger;
    if (inFlight.has(attemptId(command))) return [{ type: "call.reported", ...attempt, outcome }];
    return lost.has(attemptId(command)) ? [{ type: "call.refused", ...attempt }] : [];
  }

  evolve(event: GradeEvent, time: number): void {
    // An earlier judging's attempt may be the one that answers.
    if (event.type === "call.reported" && event.outcome.kind === "verdict") this.#open.delete(event.call);
    if (!("call" in event) || event.type === "call.refused" || event.generation !== this.#terms.judging) return;
    const open = this.#open.get(event.call);
    if (!open) return;
    open.instance = step(open.instance, { ...event, time });
    if (open.instance.wants[0]?.kind === "event") this.#open.delete(event.call);
  }

  #room(): number {
    const { ledger } = this.#grades;
    const promised = leasesIn(ledger).reduce((usd, { limits }) => usd + (limits.maxUsd ?? 0), 0);
    return this.#terms.capUsd - ledger.total.usd - promised;
  }

  #openMore(): void {
    while (this.#open.size < MAX_OPEN_QUESTIONS) {
      const { done, value: gap } = this.#gaps.next();
      if (done) return;
      const instance = start(callMachine, {
        generation: this.#terms.judging,
        call: gap.call,
        retry: this.#terms.retry,
      });
      // A question is asked for by its gap and not by a logged event, and the machine reads only the type.
      this.#open.set(gap.call, { ...gap, instance: step(instance, { type: "call.requested" } as TimedEvent) });
    }
  }
}
