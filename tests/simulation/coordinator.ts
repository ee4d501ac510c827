// The I/O of services/coordinator, step for step, around the real core. It can be stalled or killed at every wait.
import { attemptId } from "../../events/call-events.ts";
import { digestOf, digestOfBytes } from "../../events/digest.ts";
import { encodeMessage, FORMAT_VERSION, type Message } from "../../events/message.ts";
import type { Mode, PinnedTask } from "../../events/refine/terms.ts";
import type { RunEvent } from "../../events/run-events.ts";
import type { Answer, WorkerCommand } from "../../events/work.ts";
import { takes } from "../../machines/instance.ts";
import type { Pass } from "../../machines/pass.ts";
import { type Agenda, agendaOf } from "../../services/decisions/agenda.ts";
import { type Admission, answerTo, decideCommand, type TaskCommand } from "../../services/decisions/commands.ts";
import { apply, newState } from "../../services/decisions/state.ts";
import { type Cursors, newCursors, type Turn } from "../../services/decisions/turns.ts";
import { libraryDigest, libraryFor } from "../../services/projections/refine/library.ts";
import { launchNumber, sealOf } from "../../services/projections/run-record.ts";
import { inputsFor, type Scope } from "../../services/projections/scope.ts";
import { stalenessOf } from "../../services/projections/staleness.ts";
import { LEASE_MS } from "./scenario.ts";
import type { Server } from "./server.ts";
import type { Steps, World } from "./world.ts";

const MAX_APPEND_TRIES = 200;
const LOOK_MS = 25;
const REDELIVER_MS = 400;
const OFFER_AGAIN_MS = 400;

export class Coordinator {
  readonly state = newState("simulated");
  alive = true;
  readonly #cursors: Cursors;
  readonly #underWay = new Set<string>();
  readonly #offeredAt = new Map<string, number>();
  readonly #firstSeen = new Map<string, number>();
  #cursor = 0;
  #stalledUntil = 0;

  constructor(
    readonly world: World,
    readonly server: Server,
    readonly scope: Scope,
  ) {
    this.#cursors = newCursors(scope);
    this.#read();
    this.#look();
  }

  /** Every wait of this process ends here. */
  #wait(ms: number, resume: () => void): void {
    const { world } = this;
    world.after(ms, () => {
      if (world.now < this.#stalledUntil) return this.#wait(this.#stalledUntil - world.now + world.latency(), resume);
      if (this.alive && world.strikes("coordinatorCrash")) this.alive = false;
      if (!this.alive) return;
      resume();
      if (world.strikes("coordinatorStall")) this.#stalledUntil = world.now + world.stall();
    });
  }

  #start(steps: Steps<unknown>, done: () => void): void {
    if (steps.next().done) done();
    else this.#wait(this.world.latency(), () => this.#start(steps, done));
  }

  #once(name: string, steps: () => Steps<unknown>): void {
    if (this.#underWay.has(name)) return;
    this.#underWay.add(name);
    this.#start(steps(), () => this.#underWay.delete(name));
  }

  #read(upTo = this.server.log.messages.length): void {
    for (const message of this.server.log.messages.slice(this.#cursor, upTo)) apply(this.state, message);
    this.#cursor = upTo;
  }

  #agenda(): Agenda | undefined {
    const { record } = this.state;
    const live = launchNumber(record) === this.scope.launch && record.run.snapshot.hasTag("live");
    return live ? agendaOf(this.state, this.scope, this.#cursors) : undefined;
  }

  #look(): void {
    const { world, server } = this;
    // The view lags the log, except for this coordinator's own appends.
    this.#read(world.random.between(this.#cursor, server.log.messages.length));
    const agenda = this.#agenda();
    if (!agenda) {
      this.alive = false;
      return;
    }
    for (const turn of agenda.turns) this.#once(`turn ${turn.task.id}`, () => this.#takeTurn(turn));
    for (const command of agenda.commands) this.#once(`command ${command.task}`, () => this.#carryOut(command));
    for (const { worker, claim } of agenda.revoke) this.#answer(worker, { type: "revoked", claim });
    if (agenda.runEvents.length > 0) this.#once("run", () => this.#appendToRun(() => this.#agenda()?.runEvents ?? []));
    if (agenda.end && server.inbox.size === 0) this.#once("run", () => this.#endLaunch());
    this.#offer(agenda);
    for (const delivery of server.inbox) {
      if (delivery.redeliverAt > world.now) continue;
      delivery.redeliverAt = world.now + REDELIVER_MS;
      this.#start(this.#hear(delivery.command), () => world.send(() => server.inbox.delete(delivery)));
    }
    this.#sweep();
    this.#wait(LOOK_MS + world.latency(), () => this.#look());
  }

  #offer({ offers }: Agenda): void {
    const { world, server, scope } = this;
    for (const { task, generation, call, attempt, notBefore } of offers) {
      const offer = { task, generation, call, attempt, launch: scope.launch };
      const offeredAt = this.#offeredAt.get(attemptId(offer));
      const isOnOffer = offeredAt !== undefined && (server.offers.length > 0 || world.now < offeredAt + OFFER_AGAIN_MS);
      if (notBefore > world.now || isOnOffer) continue;
      this.#offeredAt.set(attemptId(offer), world.now);
      world.send(() => server.offers.push(offer));
    }
  }

  /** It does not drain the inbox first, as the real one does to save paid results: no invariant may rest on that. */
  #sweep(): void {
    const { now } = this.world;
    for (const { lease } of this.state.record.ledger.inFlight.values()) {
      const firstSeen = this.#firstSeen.get(lease.claim) ?? now;
      this.#firstSeen.set(lease.claim, firstSeen);
      if (now - Math.max(firstSeen, this.server.heartbeats.get(lease.claim) ?? 0) < LEASE_MS) continue;
      this.#once(lease.claim, () => this.#carryOut({ type: "loseLease", task: lease.task, lease }));
    }
  }

  #answer(worker: string, answer: Answer): void {
    this.world.send(() => this.server.listeners.get(worker)?.(answer));
  }

  *#hear(command: WorkerCommand): Steps {
    if (!(yield* this.#carryOut(command))) {
      yield this.#read();
      yield* this.#carryOut(command);
    }
    if (command.type === "claimCall") yield this.#answer(command.worker, answerTo(this.state, this.scope, command));
  }

  #library(task: PinnedTask, mode: Mode) {
    return libraryDigest(libraryFor(this.state.record, this.scope, task, mode));
  }

  /** `admissionOf` where no blob is ever damaged. */
  #admission(task: PinnedTask): Admission {
    const { launch, pins } = this.scope;
    const pass = this.state.record.tasks.get(task.id)?.pass;
    const inputs = inputsFor(this.scope, task);
    const { reasons } = stalenessOf(pass, inputs, pins);
    const changed = (mode: Mode) => pass?.modes[mode] && pass.modes[mode].library !== this.#library(task, mode);
    if (pins.modes.some(changed)) reasons.push("the library changed");
    if (pass && reasons.length === 0) return { type: "pass.kept", generation: pass.generation, launch, stale: [] };
    return { type: "pass.opened", generation: (pass?.generation ?? 0) + 1, launch, inputs, reasons, damaged: [] };
  }

  *#takeTurn(turn: Turn): Steps {
    const task = turn.task.id;
    const command: TaskCommand =
      turn.kind === "admit"
        ? { type: "admitTask", task, admission: this.#admission(turn.task) }
        : { type: "pinLibrary", task, mode: turn.mode, library: this.#library(turn.task, turn.mode) };
    yield;
    yield* this.#carryOut(command);
  }

  *#endLaunch(): Steps {
    yield this.#read();
    const seal = digestOf(sealOf(this.state.record));
    yield;
    yield* this.#appendToRun(() => {
      const status = this.#agenda()?.end;
      return status ? [{ type: "launch.ended", launch: this.scope.launch, status, seal }] : [];
    });
  }

  #carryOut(command: TaskCommand): Steps<boolean> {
    return this.#append(command.task, (time) => decideCommand(this.state, this.scope, command, time));
  }

  #appendToRun(decide: () => RunEvent[]): Steps<boolean> {
    return this.#append(null, () => ({ events: decide().filter((event) => takes(this.state.record.run, event)) }));
  }

  *#append(task: string | null, decide: (time: number) => { events: unknown[]; pass?: Pass }): Steps<boolean> {
    const { world, server, state } = this;
    for (let tries = 0; tries < MAX_APPEND_TRIES; tries++) {
      const time = world.now;
      const head = state.record.heads.get(task);
      const { events, pass } = decide(time);
      if (events.length === 0) return false;
      const message = { version: FORMAT_VERSION, time, previous: head?.hash ?? null, task, events } as Message;
      const bytes = encodeMessage(message);
      const land = () => server.log.append(task, bytes, head?.seq ?? 0);
      yield;
      // One that timed out may land at any time, also after its coordinator has died.
      const seq = world.strikes("appendTimeout") ? void world.send(land) : land();
      yield;
      if (seq !== undefined) {
        apply(state, { ...message, seq, hash: digestOfBytes(bytes) }, pass);
        return true;
      }
      world.count("appendRetried");
      yield this.#read();
    }
    throw new Error(`${MAX_APPEND_TRIES} appends in a row were refused`);
  }
}
