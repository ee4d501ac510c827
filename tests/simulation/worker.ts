// A worker with one slot. It claims, runs a scripted agent and reports, and may die or freeze at every wait.
import { digestOfBytes } from "../../events/digest.ts";
import type { FailedOutcome, Outcome } from "../../events/outcome.ts";
import type { Answer, ClaimCall, Grant, ReportCall, WorkerCommand } from "../../events/work.ts";
import type { Audit } from "./audit.ts";
import { isDeadly, outcomeOf, spendOf } from "./scenario.ts";
import type { Server } from "./server.ts";
import type { Steps, World } from "./world.ts";

const WAIT_MS = 30;
const WAITS_BEFORE_RESENDING = 8;
const MAX_AGENT_WAITS = 4;
const TRANSCRIPT = { prompt: digestOfBytes("prompt"), trajectory: null };
const FAILURES = ["error", "error", "rate-limit", "credentials"] as const;

const failed = (failure: FailedOutcome["failure"]): Outcome => ({ kind: "failed", failure, message: "it broke" });

export class Worker {
  alive = true;
  #job: { claim: string; steps: Steps; answer?: Answer; revoked?: boolean } | undefined;
  #claims = 0;

  constructor(
    readonly world: World,
    readonly server: Server,
    readonly audit: Audit,
    readonly name: string,
    /** It dies with its launcher. */
    readonly attached: boolean,
  ) {
    server.listeners.set(name, (answer) => {
      if (this.#job?.claim !== answer.claim) return;
      if (answer.type === "revoked") this.#job.revoked = true;
      else this.#job.answer ??= answer;
    });
    this.#step();
  }

  get isBusy(): boolean {
    return this.alive && this.#job !== undefined;
  }

  #step(): void {
    const { world, server, name } = this;
    if (this.isBusy && world.strikes("workerDeath", name)) this.alive = false;
    if (!this.alive) return;
    this.#job ??= this.#takeOffer();
    if (this.#job) server.heartbeats.set(name, { claims: [this.#job.claim], seq: world.now });
    if (this.#job?.steps.next().done) this.#job = undefined;
    const freezes = this.isBusy && world.strikes("workerFreeze", name);
    world.after(freezes ? world.stall() : WAIT_MS + world.latency(), () => this.#step());
  }

  #takeOffer() {
    const { openFor: launch, offers } = this.server;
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
    return { claim, steps: this.#attempt(command) };
  }

  /** Sends to the inbox again and again until `isSettled`. */
  *#insist(command: WorkerCommand, isSettled: (stored: boolean) => boolean): Steps {
    let stored = false;
    const arrive = () => {
      this.server.inbox.add({ command, redeliverAt: 0 });
      if (command.type === "reportCall") this.audit.reportStored(command);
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

  *#runAgent(grant: Grant): Steps {
    const { world, audit } = this;
    const { task, generation, call, attempt, brief } = grant;
    const spend = spendOf(world.random);
    audit.agentRan(grant, spend);
    if (isDeadly(audit.project, task, brief)) {
      this.alive = false;
      return;
    }
    for (let waits = world.random.between(1, MAX_AGENT_WAITS); waits > 0; waits--) yield;
    const failure = world.strikes("agentFailure", call) ? failed(world.random.pick(FAILURES)) : undefined;
    const outcome = this.#job?.revoked ? failed("interrupted") : (failure ?? outcomeOf(brief, this.server.blobs));
    const attemptRef = { task, generation, call, attempt };
    const report: ReportCall = { type: "reportCall", ...attemptRef, outcome, spend, transcript: TRANSCRIPT };
    yield* this.#insist(report, (stored) => stored);
  }
}
