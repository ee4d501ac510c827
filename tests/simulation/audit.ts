// Checks each message as it lands. It keeps its own books, from the raw events and from what agents really did,
// so that a fault in the machines or the ledger cannot hide itself.
import type { Spend } from "../../events/agent.ts";
import { type AttemptRef, attemptId } from "../../events/call-events.ts";
import { digestOf } from "../../events/digest.ts";
import { chainOf, type LogKind } from "../../events/logs.ts";
import type { LoggedMessage } from "../../events/message.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { TaskEvent, TaskEventOf } from "../../events/task-events.ts";
import type { Grant } from "../../events/work.ts";
import { MAX_LOSSES } from "../../machines/call.ts";
import type { Ledger } from "../../services/projections/ledger.ts";
import { emptyTally, roundUsd } from "../../services/projections/spend.ts";
import { isDeadly, isDoomed, type Project, RETRY } from "./scenario.ts";

export function check(holds: unknown, invariant: string, detail: string): asserts holds {
  if (!holds) throw new Error(`${invariant}: ${detail}`);
}

interface CallBook {
  task: string;
  deadly: boolean;
  attempts: number;
  /** The attempt that holds the lease. */
  holder?: number;
  /** Since the last launch took the pass on. */
  losses: number;
  failures: string[];
  answered?: boolean;
  ended?: boolean;
}

interface AttemptBook {
  claim: string;
  /** The most that the log lets it spend. */
  heldUsd: number;
  spend?: Spend;
  reportStored?: boolean;
  counted?: boolean;
}

export class Audit {
  /** Faults wore out some call's allowance, so the run may rightly differ from an undisturbed one. */
  gaveUp = false;
  readonly #heads = new Map<string | null, string>();
  readonly #generations = new Map<string, number>();
  readonly #calls = new Map<string, CallBook>();
  readonly #attempts = new Map<string, AttemptBook>();
  #capUsd = Number.POSITIVE_INFINITY;
  /** Every claimed attempt, at its maximum until its spend is logged. */
  #atRiskUsd = 0;

  readonly #screened = new Set<string>();

  constructor(
    readonly project: Project,
    readonly log: LogKind,
  ) {}

  get atRiskUsd(): number {
    return this.#atRiskUsd;
  }

  /** Stands in for the screen for grading text, and finds none. */
  screened(task: string, outcome: Outcome): false {
    if (outcome.kind === "rollout") this.#screened.add(digestOf([task, outcome]));
    return false;
  }

  agentRan(grant: Grant, spend: Spend): void {
    const attempt = this.#attempts.get(attemptId(grant));
    check(attempt?.claim === grant.claim && !attempt.spend, "one worker per attempt", attemptId(grant));
    attempt.spend = spend;
  }

  spent(ref: AttemptRef, usd: number): void {
    const { heldUsd } = this.#attempts.get(attemptId(ref)) as AttemptBook;
    check(usd <= heldUsd, "the cap holds", `${attemptId(ref)} spent $${usd} while the log held $${heldUsd} for it`);
  }

  reportStored(report: AttemptRef): void {
    (this.#attempts.get(attemptId(report)) as AttemptBook).reportStored = true;
  }

  logged(message: LoggedMessage): void {
    const chain = chainOf(this.log, message.task);
    check(message.previous === (this.#heads.get(chain) ?? null), "whole chains", `message ${message.seq}`);
    this.#heads.set(chain, message.hash);
    if (message.task !== null) for (const event of message.events) this.#taskEvent(message.task, event);
    for (const event of message.events) {
      if (event.type.startsWith("slice.")) this.#hold(event, event.usedUsd ?? event.usd);
      if (event.type !== "launch.started") continue;
      this.#capUsd = (event.pins.budgetUsd ?? Number.POSITIVE_INFINITY) - (event.pins.spentElsewhereUsd ?? 0);
    }
    const detail = `$${this.#atRiskUsd} of $${this.#capUsd} may be spent`;
    check(roundUsd(this.#atRiskUsd - this.#capUsd) <= 0, "the cap holds", detail);
  }

  /** Once the inbox is empty. An attempt that never reported is charged its maximum. */
  checkLedger({ total, inFlight, byRole }: Ledger): void {
    const charged = (this.log === "main" && byRole.get("judge")) || emptyTally();
    const attempts = [...this.#attempts];
    for (const [id, { reportStored, counted }] of attempts) check(!reportStored || counted, "spend counts once", id);
    const tokens = attempts.reduce((sum, [, { counted, spend }]) => sum + (counted ? (spend?.inputTokens ?? 0) : 0), 0);
    const expected = [roundUsd(this.#atRiskUsd), attempts.length, tokens, 0].join();
    const [usd, ...counts] = ["usd", "calls", "inputTokens"].map((sum) => total[sum] - charged[sum]);
    const found = [roundUsd(usd), ...counts, inFlight.size].join();
    check(found === expected, "spend counts once", `dollars, calls, tokens, in flight: ${found}, not ${expected}`);
  }

  #hold(ref: AttemptRef, usd: number | null): void {
    const attempt = this.#attempts.get(attemptId(ref)) as AttemptBook;
    if (attempt.counted || usd === null) return;
    this.#atRiskUsd += usd - attempt.heldUsd;
    attempt.heldUsd = usd;
  }

  #taskEvent(task: string, event: TaskEvent): void {
    check(event.type !== "task.halted", "every event fits", `${task} halted: ${event.reason?.detail}`);
    if (event.type === "pass.opened") this.#generations.set(task, event.generation);
    if (event.type === "pass.kept") for (const call of this.#calls.values()) if (call.task === task) call.losses = 0;
    if (!("call" in event)) return;
    const id = `${task} ${event.call} of generation ${event.generation}`;
    if (event.type === "call.refused") {
      this.#count(task, event);
      return;
    }
    check(event.generation === this.#generations.get(task), "the fence holds", `${event.type} for ${id}`);
    if (event.type === "call.requested" || event.type === "call.reused") {
      check(!this.#calls.has(id), "one result per call", `${id} was opened twice`);
      const deadly = isDeadly(this.project, task, event) || isDoomed(this.project, event);
      const answered = event.type === "call.reused";
      this.#calls.set(id, { task, deadly, answered, attempts: 0, losses: 0, failures: [] });
      return;
    }
    const call = this.#calls.get(id);
    check(call && !call.ended, "one result per call", `${event.type} for ${id}, which is not open`);
    if (event.type === "call.claimed") this.#claimed(id, call, event);
    else if (event.type === "call.ended") this.#ended(id, call);
    else this.#released(id, call, event);
  }

  #claimed(id: string, call: CallBook, event: TaskEventOf<"call.claimed">): void {
    check(!call.holder && event.attempt === ++call.attempts, "the fence holds", `${id} granted ${event.attempt}`);
    check(!call.answered, "one result per call", `${id} was claimed after its result`);
    check(call.losses < MAX_LOSSES, "losses are bounded", `${id} was claimed after ${call.losses}`);
    call.holder = event.attempt;
    this.#attempts.set(attemptId({ ...event, task: call.task }), { claim: event.claim, heldUsd: 0 });
    this.#hold({ ...event, task: call.task }, event.limits.maxUsd);
  }

  #released(id: string, call: CallBook, event: TaskEventOf<"call.reported" | "call.lost">): void {
    const detail = `${event.type} of attempt ${event.attempt} while ${call.holder} holds ${id}`;
    check(event.attempt === call.holder, "the fence holds", detail);
    call.holder = undefined;
    if (event.type === "call.reported") this.#count(call.task, event);
    if (event.outcome?.kind === "rollout")
      check(this.#screened.has(digestOf([call.task, event.outcome])), "every rollout is screened", id);
    if (event.type === "call.lost") call.losses++;
    else if (event.outcome.kind === "failed") call.failures.push(event.outcome.failure);
    else call.answered = true;
  }

  #ended(id: string, call: CallBook): void {
    call.ended = true;
    if (call.answered) return;
    const times = (kind: string) => call.failures.filter((failure) => failure === kind).length;
    const isWornOut = call.losses >= MAX_LOSSES || times("error") >= RETRY.attempts;
    check(isWornOut, "no call is given up early", id);
    if (!call.deadly) this.gaveUp = true;
  }

  #count(task: string, event: TaskEventOf<"call.reported" | "call.refused">): void {
    const id = attemptId({ ...event, task });
    const attempt = this.#attempts.get(id);
    check(attempt && !attempt.counted && attempt.spend?.usd === event.spend.usd, "spend counts once", id);
    attempt.counted = true;
    this.#atRiskUsd += event.spend.usd - attempt.heldUsd;
  }
}
