// A worker with one slot. It claims, runs a scripted agent and reports, and may die or freeze at every wait.

import type { Spend } from "../../events/agent.ts";
import { digestOfBytes } from "../../events/digest.ts";
import type { FailedOutcome, Outcome } from "../../events/outcome.ts";
import type { Reason } from "../../events/reason.ts";
import type { Answer, ClaimCall, Grant, ReportCall, WorkerCommand } from "../../events/work.ts";
import { OUT_OF_BUDGET as REFUSAL } from "../../services/agents/wallet.ts";
import { isDeadly, MAX_USD, spendOf } from "./scenario.ts";
import type { Site } from "./site.ts";
import type { Steps, World } from "./world.ts";

const WAIT_MS = 30;
const WAITS_BEFORE_RESENDING = 8;
const MAX_AGENT_WAITS = 4;
const TRANSCRIPT = { prompt: digestOfBytes("prompt"), trajectory: null };

const failed = (failure: FailedOutcome["failure"]): Outcome => ({ kind: "failed", failure, message: "it broke" });
const FAILURES = [
  failed("error"),
  failed("error"),
  failed("credentials"),
  { ...failed("rate-limit"), outage: "certain" },
];
const OUT_OF_BUDGET = { ...failed("budget"), message: REFUSAL.message };
const REQUESTS_PER_CALL = 2;

export function lacksMoney(reason: Reason | null | undefined): boolean {
  return reason?.code === "budget-spent" || reason?.message === OUT_OF_BUDGET.message;
}

export class Worker {
  alive = true;
  #job:
    | { claim: string; steps: Steps; answer?: Answer; revoked?: boolean; slices?: Map<number, number | null> }
    | undefined;
  #claims = 0;
  #waitsForSlice = false;

  constructor(
    readonly world: World,
    readonly site: Site,
    readonly name: string,
    /** It dies with its launcher. */
    readonly attached: boolean,
  ) {
    site.server.listeners.set(name, (answer) => {
      if (this.#job?.claim !== answer.claim) return;
      if (answer.type === "revoked") this.#job.revoked = true;
      else if (answer.type === "funded") this.#job.slices?.set(answer.slice, answer.usd);
      else this.#job.answer ??= answer;
    });
    this.#step();
  }

  get isBusy(): boolean {
    return this.alive && this.#job !== undefined;
  }

  get isWorking(): boolean {
    return this.alive && this.#job?.answer !== undefined && !this.#waitsForSlice;
  }

  #step(): void {
    const { world, name } = this;
    const { server } = this.site;
    if (this.isBusy && world.strikes("workerDeath", name)) this.alive = false;
    if (!this.alive) return;
    this.#job ??= this.#takeOffer();
    if (this.#job) server.heartbeats.set(name, { claims: [this.#job.claim], seq: world.now });
    if (this.#job?.steps.next().done) this.#job = undefined;
    const freezes = this.isBusy && world.strikes("workerFreeze", name);
    world.after(freezes ? world.stall() : WAIT_MS + world.latency(), () => this.#step());
  }

  #takeOffer() {
    const { openFor: launch, offers } = this.site.server;
    const offer = launch > 0 && offers.shift();
    if (!offer) return undefined;
    const claim = `${this.name}#${++this.#claims}`;
    const command: ClaimCall = {
      type: "claimCall",
      ...offer,
      launch,
      worker: this.name,
      claim,
      attached: this.attached,
    };
    return { claim, steps: this.#attempt(command), slices: new Map() };
  }

  /** Sends to the inbox again and again until `isSettled`. */
  *#insist(command: WorkerCommand, isSettled: (stored: boolean) => boolean): Steps {
    let stored = false;
    const arrive = () => {
      this.site.server.inbox.add({ command, redeliverAt: 0 });
      if (command.type === "reportCall") this.site.audit.reportStored(command);
      this.world.send(() => {
        stored = true;
      });
    };
    for (let waits = 0; !isSettled(stored); waits++) {
      if (waits % WAITS_BEFORE_RESENDING === 0) this.world.send(arrive);
      yield;
    }
  }

  *#attempt(claim: ClaimCall): Steps {
    yield* this.#insist(claim, () => this.#job?.answer !== undefined);
    const answer = this.#job?.answer;
    if (answer?.type === "granted") yield* this.#runAgent(answer);
  }

  /** Spends as the wallet does: before each request it asks for that request's most. False if the money ran out. */
  *#spendInSlices({ task, generation, call, attempt, claim }: Grant, spend: Spend, costUsd: number): Steps<boolean> {
    const slices = this.#job?.slices;
    for (let slice = 1; slice <= REQUESTS_PER_CALL; slice++) {
      const [usedUsd, nextUsd] = [spend.usd, costUsd / REQUESTS_PER_CALL];
      const need = { usedUsd, leastUsd: usedUsd + nextUsd, wantedUsd: usedUsd + MAX_USD / REQUESTS_PER_CALL };
      const asked = { type: "askForSlice", task, generation, call, attempt, slice, worker: this.name, claim, ...need };
      this.#waitsForSlice = true;
      yield* this.#insist(asked, () => slices.has(slice) || this.#job?.revoked);
      this.#waitsForSlice = false;
      if (!slices.get(slice)) return false;
      spend.usd += nextUsd;
      this.site.audit.spent(asked, spend.usd);
    }
    return true;
  }

  *#runAgent(grant: Grant): Steps {
    const { world, site } = this;
    const { audit } = site;
    const { task, generation, call, attempt, brief } = grant;
    const spend = spendOf(world.random);
    audit.agentRan(grant, spend);
    const outcome = site.answer(grant);
    const costUsd = spend.usd;
    if (grant.sliced) spend.usd = 0;
    const isFunded = !grant.sliced || (yield* this.#spendInSlices(grant, spend, costUsd));
    if (!isFunded) world.count("sliceRefused");
    if (isDeadly(audit.project, task, brief)) {
      this.alive = false;
      return;
    }
    for (let waits = world.random.between(1, MAX_AGENT_WAITS); waits > 0; waits--) yield;
    const mishap = world.strikes("agentFailure", call) ? world.random.pick(FAILURES) : undefined;
    const failure = isFunded ? mishap : OUT_OF_BUDGET;
    const ending = this.#job?.revoked ? failed("interrupted") : (failure ?? outcome);
    const attemptRef = { task, generation, call, attempt };
    const report: ReportCall = { type: "reportCall", ...attemptRef, outcome: ending, spend, transcript: TRANSCRIPT };
    yield* this.#insist(report, (stored) => stored);
  }
}
