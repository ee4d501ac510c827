// A run in memory, for tests of the form: given this log, when this is asked, then these events follow, or none.

import { NO_SPEND } from "../../events/agent.ts";
import { FORMAT_VERSION } from "../../events/message.ts";
import { because } from "../../events/reasons.ts";
import { briefFor } from "../../machines/pass.ts";
import { putValue } from "../../services/base/blobs/blobs.ts";
import { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { agendaOf } from "../../services/decisions/agenda.ts";
import { decideCommand } from "../../services/decisions/commands.ts";
import { intakeOf, supplierFor } from "../../services/decisions/intake.ts";
import { methodOf, writeMessage } from "../../services/decisions/methods.ts";
import { planOf } from "../../services/decisions/plan.ts";
import { apply, newState, passOf } from "../../services/decisions/state.ts";
import { newCursors } from "../../services/decisions/turns.ts";
import { chainHead, launchNumber } from "../../services/projections/run-record.ts";
import { newScope } from "../../services/projections/scope.ts";
import { parseLogged } from "../../services/store/log.ts";
import { outcomeOf } from "../simulation/scenario.ts";
import { pinRelay } from "../support/relay-method.ts";

const MAX_STEPS = 500;
const TRANSCRIPT = { prompt: null, trajectory: null };

export const failure = (kind = "error", more = {}) => ({ kind: "failed", failure: kind, message: "it broke", ...more });
export const typesOf = (events) => events.map(({ type }) => type);

export class Given {
  readonly blobs = new MemoryBlobs();
  readonly state = newState("given");
  readonly events = [];
  readonly messages = [];
  leaks = async () => false;
  scope;
  #cursors;

  /** `pin` gives the pins and tasks of a launch with some settings. */
  constructor(readonly pin = pinRelay) {}

  #log(task, events) {
    if (events.length === 0) return events;
    const previous = chainHead(this.state.record, task)?.hash ?? null;
    const bytes = writeMessage({
      version: FORMAT_VERSION,
      method: this.scope.pins.method,
      time: 0,
      previous,
      task,
      events,
    });
    this.messages.push(parseLogged(this.messages.length + 1, bytes));
    apply(this.state, this.messages.at(-1));
    this.events.push(...events.map((event) => ({ task, ...event })));
    return events;
  }

  async #nextScope(settings) {
    const { pins, tasks } = await this.pin(this.blobs, settings);
    return { ...newScope(methodOf(pins.method), launchNumber(this.state.record) + 1, pins, tasks), shared: [] };
  }

  async planned(settings = {}) {
    return planOf(this, this.state.record, await this.#nextScope(settings));
  }

  /** Launches, and goes on until only workers can do more. */
  async launched(settings = {}) {
    this.scope = await this.#nextScope(settings);
    this.#cursors = newCursors(this.scope);
    const { launch, pins } = this.scope;
    this.#log(null, [{ type: "launch.started", launch, beacon: "", pins, shared: null }]);
    return this.settled();
  }

  /** Events of the run's own subject. */
  logged(events) {
    return this.#log(null, events);
  }

  stopping(as) {
    this.#log(null, [{ type: "launch.stopping", launch: this.scope.launch, as, reason: because("asked-to") }]);
    return this;
  }

  get agenda() {
    return agendaOf(this.state, this.scope, this.#cursors);
  }

  get offered() {
    return this.agenda.offers.map(({ task, call }) => `${task} ${call}`);
  }

  /** The events that the command leads to. */
  when(command) {
    return this.#log(command.task, decideCommand(this.state, this.scope, command, 0).events);
  }

  /** Carries out the agenda's turns, commands and reservations. */
  async settled() {
    const { state, scope } = this;
    const supplier = supplierFor(state.record, scope);
    for (let step = 0; step < MAX_STEPS; step++) {
      const { turns, commands, runEvents } = this.agenda;
      if (turns.length + commands.length + runEvents.length === 0) return this;
      this.#log(null, runEvents);
      for (const command of commands) this.when(command);
      for (const { task, supply: wanted } of turns) {
        const supply = supplier.suppliesFor(task).find(({ name }) => name === wanted);
        if (supply?.value) await putValue(this.blobs, supply.value);
        const intake = !supply && (await intakeOf(this, scope, supplier, task, state.record.tasks.get(task.id)));
        this.when({ type: supply ? "supplyPass" : "takeUpTask", task: task.id, supply, intake });
      }
    }
    throw new Error("the agenda never emptied");
  }

  claim(name, more = {}) {
    const [task, call] = name.split(" ");
    const { generation } = this.state.record.tasks.get(task).pass;
    const attempt = this.agenda.offers.find((offer) => offer.task === task && offer.call === call)?.attempt ?? 1;
    const lease = { launch: this.scope.launch, worker: "w", claim: `${name} ${attempt}`, attached: false };
    return { type: "claimCall", task, generation, call, attempt, ...lease, ...more };
  }

  /** Claims a call, and gives the claim. */
  holding(name, more = {}) {
    const claim = this.claim(name, more);
    if (this.when(claim).length === 0) throw new Error(`${name} cannot be claimed`);
    return claim;
  }

  report({ task, generation, call, attempt }, { outcome = undefined, usd = 1 } = {}) {
    const brief = briefFor(passOf(this.state, task) ?? { calls: new Map() }, call) ?? { role: "solver" };
    const result = {
      outcome: outcome ?? outcomeOf(brief, this.blobs),
      spend: { ...NO_SPEND, usd },
      transcript: TRANSCRIPT,
    };
    return { type: "reportCall", task, generation, call, attempt, ...result };
  }

  lost(claim) {
    return this.when({ type: "loseLease", task: claim.task, lease: claim });
  }

  answered(name, result = {}) {
    this.when(this.report(this.holding(name), result));
    return this.settled();
  }

  /** Answers every offer, with the result that `results` has under its name or else a good one. Gives their names. */
  async workedOff(results = {}) {
    const names = [];
    for (let [name] = this.offered; name; [name] = this.offered) {
      names.push(name);
      await this.answered(name, results[name]);
    }
    return names;
  }

  /** The codes of the reasons in the last event of this type. */
  codesOfLast(type) {
    const { reason, reasons, stale } = this.events.findLast((event) => event.type === type);
    return [reason ?? reasons ?? stale].flat().map(({ code }) => code);
  }
}

export const given = (settings = {}) => new Given().launched(settings);
