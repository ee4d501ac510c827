import { agentFor } from "../../events/launch.ts";
import { channelOf } from "../../events/logs.ts";
import { AGENT_OF_ROLE, WorkRole } from "../../events/role.ts";
import type { PinnedTask } from "../../events/task.ts";
import type { WorkerCommand } from "../../events/work.ts";
import { type CheckedBlobs, putValue } from "../base/blobs/blobs.ts";
import { Chores } from "../base/chores.ts";
import { type Clock, realClock } from "../base/clock.ts";
import { logFailure, logger } from "../base/logger.ts";
import { following, rest } from "../base/signals.ts";
import { type Agenda, agendaOf } from "../decisions/agenda.ts";
import { answerTo, decideCommand, type TaskCommand } from "../decisions/commands.ts";
import { intakeOf, supplierFor } from "../decisions/intake.ts";
import type { LeakScreen } from "../decisions/leaks.ts";
import type { Supplier, Supply, Turn } from "../decisions/policy.ts";
import { type Cursors, newCursors } from "../decisions/turns.ts";
import { type Lease, leasesIn } from "../projections/ledger.ts";
import { isLive, launchNumber, sealOf } from "../projections/run-record.ts";
import type { Scope } from "../projections/scope.ts";
import { type Dispatch, dispatchIn } from "../store/dispatch.ts";
import type { Journal } from "../store/journal/journal.ts";
import type { StoredRun } from "../store/journal/stored-run.ts";
import type { Received } from "../store/work.ts";
import { Batches } from "./batches.ts";
import { Funding } from "./funding.ts";
import { sweeps } from "./leases.ts";
import { Offering } from "./offering.ts";
import { screened, storedLeakScreen } from "./screening.ts";

const TICK_SHARE = 0.05;
const MAX_TICK_GAP_MS = 250;

/** All that a coordinator touches. The fault simulation hands it the same parts, in memory. */
export interface CoordinatorParts {
  journal: Journal;
  scope: Scope;
  blobs: CheckedBlobs;
  leaks: LeakScreen;
  dispatch: Dispatch;
  clock: Clock;
  /** Every process of the launch is gone, and with them their own workers. */
  abandoned?: boolean;
}

/**
 * Drives one launch of one run. All that it does is read from the agenda, which is pure; it adds only I/O and time.
 * Any number may drive the same launch, since every append is conditional.
 */
class Coordinator {
  readonly #parts: CoordinatorParts;
  readonly #run: string;
  readonly #cursors: Cursors;
  readonly #supplier: Supplier;
  readonly #offering: Offering;
  readonly #batches: Batches;
  readonly #funding: Funding;
  readonly #stopped: AbortController;
  readonly #chores = new Chores(() => this.#stopped.abort());
  /** What has been started and must not be started again, by name. */
  readonly #underWay = new Set<string>();
  #inboxDrained = false;
  #tickDue = false;
  #nextTickAt = 0;
  #callOffBackoff: (() => void) | undefined;

  constructor(parts: CoordinatorParts, leave: AbortSignal) {
    this.#stopped = following(leave);
    this.#parts = parts;
    this.#run = parts.journal.state.record.name;
    this.#cursors = newCursors(parts.scope);
    this.#supplier = supplierFor(parts.journal.state.record, parts.scope);
    this.#batches = new Batches(parts);
    this.#funding = new Funding(parts);
    this.#offering = new Offering(parts.dispatch);
  }

  async drive(): Promise<void> {
    const { journal } = this.#parts;
    const wake = () => this.#wake();
    void this.#offerLiveView();
    await this.#openQueues();
    journal.on("message", wake);
    this.#chores.add(journal.read(this.#stopped.signal));
    this.#chores.add(this.#serveInbox());
    this.#chores.add(this.#sweep());
    await this.#chores.finished().finally(() => {
      this.#callOffBackoff?.();
      journal.off("message", wake);
    });
  }

  /** Opens a queue for each role whose agent the launch has pinned. */
  #openQueues(): Promise<void> {
    const { dispatch, journal, scope } = this.#parts;
    const { launch, pins } = scope;
    const run = channelOf(this.#run, journal.state.record.log);
    const roles = WorkRole.options.filter((role) => AGENT_OF_ROLE[role] in pins.agents);
    return dispatch.open(
      roles.map((role) => ({ run, launch, role, agent: agentFor(pins, role), leaseSeconds: pins.leaseSeconds })),
    );
  }

  /** Launches share their queues, so a late coordinator of the launch before may have closed this one's. */
  async #reopenQueues(): Promise<void> {
    const { dispatch, scope } = this.#parts;
    const [role] = this.#offering.roles;
    const openFor = role && (await dispatch.launchOf(role).catch(this.#logFailure("a queue could not be looked at")));
    if (openFor !== undefined && openFor < scope.launch) await this.#openQueues();
  }

  /** The live view is only a preview, so a run goes on without it, as on a server that has no memory to spare. */
  #offerLiveView(): Promise<void> {
    return this.#parts.dispatch.offerLiveView().catch(this.#logFailure("there is no live view of calls"));
  }

  #logFailure(message: string) {
    return logFailure("debug", message, { run: this.#run });
  }

  /** Starts `work` unless work of this name is under way. */
  #once(name: string, work: () => Promise<unknown>): void {
    if (this.#underWay.has(name)) return;
    this.#underWay.add(name);
    this.#chores.add(
      work().then(() => {
        this.#underWay.delete(name);
        this.#wake();
      }),
    );
  }

  /** Many changes lead to one look at the agenda. After a slow look the next one waits, so that looking takes at most `TICK_SHARE` of the time. */
  #wake(): void {
    if (this.#tickDue || this.#stopped.signal.aborted) return;
    this.#tickDue = true;
    const { clock } = this.#parts;
    const waited = rest(this.#nextTickAt - clock.elapsedMs(), this.#stopped.signal, clock);
    this.#chores.add(waited.then(() => this.#tick()));
  }

  get #isLive(): boolean {
    const { record } = this.#parts.journal.state;
    return launchNumber(record) === this.#parts.scope.launch && isLive(record);
  }

  #agenda(): Agenda | undefined {
    const { journal, scope } = this.#parts;
    return this.#isLive ? agendaOf(journal.state, scope, this.#cursors) : undefined;
  }

  #tick(): void {
    this.#tickDue = false;
    if (!this.#inboxDrained || this.#stopped.signal.aborted) return;
    const { dispatch, journal, clock } = this.#parts;
    const start = clock.elapsedMs();
    const agenda = this.#agenda();
    this.#nextTickAt = start + Math.min((clock.elapsedMs() - start) / TICK_SHARE, MAX_TICK_GAP_MS);
    if (!agenda) {
      this.#stopped.abort();
      return;
    }
    for (const turn of agenda.turns) this.#once(`turn ${turn.task.id}`, () => this.#takeTurn(turn));
    for (const command of agenda.commands) this.#once(`command ${command.task}`, () => this.#carryOut(command));
    for (const { worker, claim } of agenda.revoke.filter(({ claim }) => !this.#underWay.has(claim))) {
      this.#underWay.add(claim);
      this.#chores.add(dispatch.answer(worker, { type: "revoked", claim }));
    }
    this.#chores.add(this.#funding.tell(agenda.funded));
    if (agenda.runEvents.length > 0)
      this.#once("run", () => journal.appendToRun(() => this.#agenda()?.runEvents ?? []));
    if (agenda.end) this.#once("run", () => this.#endLaunch());
    this.#offerWhatIsDue(agenda);
  }

  #offerWhatIsDue({ offers }: Agenda): void {
    const { clock } = this.#parts;
    const now = clock.now();
    const later = offers.reduce(
      (soonest, { notBefore }) => (notBefore > now ? Math.min(soonest, notBefore) : soonest),
      Infinity,
    );
    this.#callOffBackoff?.();
    if (later < Infinity) this.#callOffBackoff = clock.after(later - now, () => this.#wake());
    this.#chores.add(this.#offering.offer(offers.filter(({ notBefore }) => notBefore <= now)));
  }

  async #carryOut(wanted: TaskCommand): Promise<boolean> {
    const { journal, scope, dispatch } = this.#parts;
    const command =
      wanted.type === "loseLease" && dispatch.sentUnder
        ? { ...wanted, sent: await dispatch.sentUnder(wanted.lease) }
        : wanted;
    return journal.appendToTask(command.task, (time) => decideCommand(journal.state, scope, command, time));
  }

  async #takeTurn({ task, supply: name }: Turn): Promise<void> {
    const { journal, scope } = this.#parts;
    const { state } = journal;
    if (name !== undefined) {
      for (const supply of await this.#storeSupplies(task, name))
        await this.#carryOut({ type: "supplyPass", task: task.id, supply });
      return;
    }
    const intake = await intakeOf(this.#parts, scope, this.#supplier, task, state.record.tasks.get(task.id));
    // An unfinished pass that goes on will read its supplies again, and storing them mends any that are damaged.
    if (intake.type === "pass.kept" && state.open.has(task.id)) await this.#storeSupplies(task);
    await this.#carryOut({ type: "takeUpTask", task: task.id, intake });
  }

  async #storeSupplies(task: PinnedTask, only?: string): Promise<Supply[]> {
    const supplies = this.#supplier.suppliesFor(task).filter(({ name }) => name === (only ?? name));
    await Promise.all(supplies.map(({ value }) => value !== undefined && putValue(this.#parts.blobs, value)));
    return supplies;
  }

  async #serveInbox(): Promise<void> {
    for await (const received of this.#parts.dispatch.receive(this.#stopped.signal)) {
      this.#chores.add(this.#hear(received));
    }
  }

  /** A result may come for a task of another launch, whose pass this journal may have yet to read. */
  async #pinnedTask(id: string): Promise<PinnedTask | undefined> {
    const { journal, scope } = this.#parts;
    const known = () => scope.taskById.get(id) ?? journal.state.record.tasks.get(id)?.pass?.inputs.task;
    if (!known()) await journal.read();
    return known();
  }

  async #hear({ value, done, decline }: Received<WorkerCommand>): Promise<void> {
    const { dispatch, journal, scope, leaks } = this.#parts;
    if (value.type === "askForSlice") {
      if (await this.#funding.hear(value)) return done();
      // The request waits for the next launch, so the inbox would never be drained for this one.
      if (!this.#isLive) this.#stopped.abort();
      return decline();
    }
    const command = await screened(leaks, await this.#pinnedTask(value.task), value);
    if (!(await this.#batches.carryOut(command))) {
      // A refusal counts only on the whole log: another coordinator may have written what the command answers.
      await journal.read();
      await this.#carryOut(command);
    }
    if (command.type === "claimCall") await dispatch.answer(command.worker, answerTo(journal.state, scope, command));
    done();
  }

  async #lose(leases: Lease[]): Promise<void> {
    for (const { task, call, worker } of leases)
      logger.warn("a lease was lost", { run: this.#run, task, call, worker });
    await Promise.all(leases.map((lease) => this.#carryOut({ type: "loseLease", task: lease.task, lease })));
  }

  /** Results that waited in the inbox count before anything else is decided. */
  async #sweep(): Promise<void> {
    const { dispatch, journal, scope } = this.#parts;
    const { signal } = this.#stopped;
    const { ledger } = journal.state.record;
    await dispatch.drained(signal);
    if (signal.aborted) return;
    this.#inboxDrained = true;
    if (this.#parts.abandoned) await this.#lose(leasesIn(ledger).filter(({ attached }) => attached));
    this.#wake();

    for await (const expired of sweeps(this.#parts, scope.pins.leaseSeconds, ledger, signal)) {
      await this.#lose(expired);
      await this.#offering.forgetMissing();
      await this.#reopenQueues();
      void this.#offerLiveView();
      this.#wake();
    }
  }

  async #endLaunch(): Promise<void> {
    const { dispatch, journal, blobs, scope } = this.#parts;
    await dispatch.drained(this.#stopped.signal);
    await journal.read();
    if (!this.#agenda()?.end) return;
    await dispatch.close();
    const seal = await putValue(blobs, sealOf(journal.state.record));
    await journal.appendToRun(() => {
      const status = this.#agenda()?.end;
      return status ? [{ type: "launch.ended", launch: scope.launch, status, seal }] : [];
    });
  }
}

/** Resolves when the launch has ended or been replaced, or when `leave` aborts. */
export function coordinate(parts: CoordinatorParts, leave: AbortSignal): Promise<void> {
  return new Coordinator(parts, leave).drive();
}

/** The parts for a launch in a real store. */
export function partsFor({ store, journal, blobs, scope, record }: StoredRun): CoordinatorParts {
  const dispatch = dispatchIn(store, channelOf(record.name, record.log));
  return { journal, scope, blobs, leaks: storedLeakScreen(store, record.name, blobs), dispatch, clock: realClock };
}
