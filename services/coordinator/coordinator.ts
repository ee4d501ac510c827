import { setTimeout as sleep } from "node:timers/promises";
import { AGENT_OF_ROLE, type Mode, Role } from "../../events/refine/terms.ts";
import type { WorkerCommand } from "../../events/work.ts";
import { putValue } from "../base/blobs/blobs.ts";
import { Chores } from "../base/chores.ts";
import { following } from "../base/signals.ts";
import { type Agenda, agendaOf } from "../decisions/agenda.ts";
import { answerTo, decideCommand, type TaskCommand } from "../decisions/commands.ts";
import { admissionOf } from "../decisions/intake.ts";
import type { LeakScreen } from "../decisions/leaks.ts";
import { type Cursors, newCursors, type Turn } from "../decisions/turns.ts";
import { type Lease, leasesIn } from "../projections/ledger.ts";
import { libraryFor } from "../projections/refine/library.ts";
import { launchNumber, sealOf } from "../projections/run-record.ts";
import type { StoredRun } from "../store/journal/stored-run.ts";
import { answers, ensureLiveStream, inbox, queues, type Received } from "../store/work.ts";
import { Batches } from "./batches.ts";
import { sweeps } from "./leases.ts";
import { Offering } from "./offering.ts";
import { screened, storedLeakScreen } from "./screening.ts";

const TICK_SHARE = 0.05;
const MAX_TICK_GAP_MS = 250;

export interface CoordinatorParts extends Pick<StoredRun, "store" | "journal" | "blobs" | "scope"> {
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
  readonly #leaks: LeakScreen;
  readonly #offering: Offering;
  readonly #batches: Batches;
  readonly #stopped: AbortController;
  readonly #chores = new Chores(() => this.#stopped.abort());
  /** What has been started and must not be started again, by name. */
  readonly #underWay = new Set<string>();
  #inboxDrained = false;
  #tickDue = false;
  #nextTickAt = 0;
  #backoff: NodeJS.Timeout | undefined;

  constructor(parts: CoordinatorParts, leave: AbortSignal) {
    this.#stopped = following(leave);
    this.#parts = parts;
    this.#run = parts.journal.state.record.name;
    this.#cursors = newCursors(parts.scope);
    this.#leaks = storedLeakScreen(parts.store, this.#run, parts.blobs);
    this.#batches = new Batches(parts.journal, parts.scope);
    this.#offering = new Offering(parts.store, this.#run);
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
      clearTimeout(this.#backoff);
      journal.off("message", wake);
    });
  }

  async #openQueues(): Promise<void> {
    const { store, scope } = this.#parts;
    const { agents, leaseSeconds } = scope.pins;
    const queue = (role: Role) => ({
      run: this.#run,
      launch: scope.launch,
      role,
      agent: agents[AGENT_OF_ROLE[role]],
      leaseSeconds,
    });
    await Promise.all([inbox.open(store, this.#run), ...Role.options.map((role) => queues.open(store, queue(role)))]);
  }

  /** A coordinator of the launch before may have closed them late. */
  async #reopenQueues(): Promise<void> {
    const { store, scope } = this.#parts;
    const [role] = this.#offering.roles;
    if (role && (await queues.launchOf(store, this.#run, role).catch(() => scope.launch)) < scope.launch)
      await this.#openQueues();
  }

  /** A run goes on without it, as on a server that has no memory to spare. */
  #offerLiveView(): Promise<void> {
    return ensureLiveStream(this.#parts.store).catch(() => {});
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

  /** Many changes lead to one look at the agenda. Where a look takes long, the next waits, so that they stay a small share. */
  #wake(): void {
    if (this.#tickDue || this.#stopped.signal.aborted) return;
    this.#tickDue = true;
    const waitMs = this.#nextTickAt - performance.now();
    this.#chores.add((waitMs >= 1 ? sleep(waitMs) : new Promise(setImmediate)).then(() => this.#tick()));
  }

  #agenda(): Agenda | undefined {
    const { journal, scope } = this.#parts;
    const { record } = journal.state;
    const live = launchNumber(record) === scope.launch && record.run.snapshot.hasTag("live");
    return live ? agendaOf(journal.state, scope, this.#cursors) : undefined;
  }

  #tick(): void {
    this.#tickDue = false;
    if (!this.#inboxDrained || this.#stopped.signal.aborted) return;
    const { store, journal } = this.#parts;
    const start = performance.now();
    const agenda = this.#agenda();
    this.#nextTickAt = start + Math.min((performance.now() - start) / TICK_SHARE, MAX_TICK_GAP_MS);
    if (!agenda) {
      this.#stopped.abort();
      return;
    }
    for (const turn of agenda.turns) this.#once(`turn ${turn.task.id}`, () => this.#takeTurn(turn));
    for (const command of agenda.commands) this.#once(`command ${command.task}`, () => this.#carryOut(command));
    for (const { worker, claim } of agenda.revoke.filter(({ claim }) => !this.#underWay.has(claim))) {
      this.#underWay.add(claim);
      this.#chores.add(answers.send(store, worker, { type: "revoked", claim }));
    }
    if (agenda.runEvents.length > 0)
      this.#once("run", () => journal.appendToRun(() => this.#agenda()?.runEvents ?? []));
    if (agenda.end) this.#once("run", () => this.#endLaunch());
    this.#offerWhatIsDue(agenda);
  }

  #offerWhatIsDue({ offers }: Agenda): void {
    const now = Date.now();
    const later = offers.reduce(
      (soonest, { notBefore }) => (notBefore > now ? Math.min(soonest, notBefore) : soonest),
      Infinity,
    );
    clearTimeout(this.#backoff);
    if (later < Infinity) this.#backoff = setTimeout(() => this.#wake(), later - now);
    this.#chores.add(this.#offering.offer(offers.filter(({ notBefore }) => notBefore <= now)));
  }

  #carryOut(command: TaskCommand): Promise<boolean> {
    const { journal, scope } = this.#parts;
    return journal.appendToTask(command.task, (time) => decideCommand(journal.state, scope, command, time));
  }

  async #takeTurn(turn: Turn): Promise<void> {
    const { journal, blobs, scope } = this.#parts;
    const { record } = journal.state;
    const task = turn.task.id;
    const libraryOf = (mode: Mode) => libraryFor(record, scope, turn.task, mode);
    if (turn.kind === "admit") {
      const admission = await admissionOf(blobs, scope, turn.task, record.tasks.get(task), libraryOf, this.#leaks);
      // An unfinished pass that goes on will read its libraries again, so any damage to them is mended here.
      const goesOn = admission.type === "pass.kept" && journal.state.open.has(task);
      if (goesOn) await Promise.all(scope.pins.modes.map((mode) => putValue(blobs, libraryOf(mode))));
      await this.#carryOut({ type: "admitTask", task, admission });
    } else {
      const entries = libraryOf(turn.mode);
      const library = entries.length === 0 ? null : await putValue(blobs, entries);
      await this.#carryOut({ type: "pinLibrary", task, mode: turn.mode, library });
    }
  }

  async #serveInbox(): Promise<void> {
    for await (const received of inbox.receive(this.#parts.store, this.#run, this.#stopped.signal)) {
      this.#chores.add(this.#hear(received));
    }
  }

  async #hear({ value, done }: Received<WorkerCommand>): Promise<void> {
    const { store, journal, scope } = this.#parts;
    const command = await screened(this.#leaks, scope.taskById.get(value.task), value);
    if (!(await this.#batches.carryOut(command))) {
      // A refusal counts only on the whole log: another coordinator may have written what the command answers.
      await journal.read();
      await this.#carryOut(command);
    }
    if (command.type === "claimCall")
      await answers.send(store, command.worker, answerTo(journal.state, scope, command));
    done();
  }

  async #lose(leases: Lease[]): Promise<void> {
    await Promise.all(leases.map((lease) => this.#carryOut({ type: "loseLease", task: lease.task, lease })));
  }

  /** Results that waited in the inbox count before anything else is decided. */
  async #sweep(): Promise<void> {
    const { store, journal, scope } = this.#parts;
    const { signal } = this.#stopped;
    const { ledger } = journal.state.record;
    await inbox.drained(store, this.#run, signal);
    this.#inboxDrained = true;
    if (this.#parts.abandoned) await this.#lose(leasesIn(ledger).filter(({ attached }) => attached));
    this.#wake();
    const terms = { run: this.#run, leaseSeconds: scope.pins.leaseSeconds };
    for await (const expired of sweeps(store, terms, ledger, signal)) {
      await this.#lose(expired);
      await this.#offering.forgetMissing();
      await this.#reopenQueues();
      void this.#offerLiveView();
      this.#wake();
    }
  }

  async #endLaunch(): Promise<void> {
    const { store, journal, blobs, scope } = this.#parts;
    await inbox.drained(store, this.#run, this.#stopped.signal);
    await journal.read();
    if (!this.#agenda()?.end) return;
    await queues.close(store, this.#run);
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
