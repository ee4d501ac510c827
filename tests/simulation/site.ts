// One log of a run, with its server, its workers and its audit.
import type { LogKind } from "../../events/logs.ts";
import { FORMAT_VERSION, type LoggedMessage } from "../../events/message.ts";
import type { Outcome } from "../../events/outcome.ts";
import { isLaunch, type RunEvent } from "../../events/run-events.ts";
import type { Grant } from "../../events/work.ts";
import { takes } from "../../machines/instance.ts";
import type { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { methodOf, writeMessage } from "../../services/decisions/methods.ts";
import {
  applyMessage,
  chainHead,
  latestLaunch,
  newRunRecord,
  type RunRecord,
} from "../../services/projections/run-record.ts";
import type { Journal } from "../../services/store/journal/journal.ts";
import { Audit } from "./audit.ts";
import { type Project, RUN } from "./scenario.ts";
import { MemoryLog, Server } from "./server.ts";
import { Worker } from "./worker.ts";
import type { World } from "./world.ts";

const WORKERS = 4;

export class Site {
  /** The whole log, folded as it lands. */
  readonly record: RunRecord;
  readonly server: Server;
  readonly audit: Audit;
  /** Of every process that has read the log. */
  readonly journals: Journal[] = [];
  /** A further check of each message, once the audit and the record have it. */
  onLanded?: (message: LoggedMessage) => void;
  #workers: Worker[] = [];

  constructor(
    readonly world: World,
    project: Project,
    log: LogKind,
    blobs: MemoryBlobs,
    readonly answer: (grant: Grant) => Outcome,
  ) {
    this.record = newRunRecord(RUN, log);
    this.server = new Server(new MemoryLog(log, (message) => this.#landed(message)), blobs);
    this.audit = new Audit(project, log);
  }

  get isBusy(): boolean {
    return this.#workers.some(({ isBusy }) => isBusy);
  }

  /** Whether a worker has a call, and is not only waiting for an answer to its claim or to its request for a slice. */
  get isWorking(): boolean {
    return this.#workers.some(({ isWorking }) => isWorking);
  }

  /** The operator's own appends meet no fault. */
  appendToRun(event: RunEvent): void {
    if (!takes(this.record.run, event)) return;
    const head = chainHead(this.record, null);
    const { method } = (isLaunch(event) ? event : latestLaunch(this.record)).pins;
    const envelope = { version: FORMAT_VERSION, method, time: this.world.now, previous: head?.hash ?? null } as const;
    this.server.log.append(null, writeMessage({ ...envelope, task: null, events: [event] }), head?.seq ?? 0);
  }

  replaceWorkers(): void {
    const { world, record } = this;
    this.#workers = Array.from({ length: WORKERS }, (_, slot) => {
      const worker = this.#workers[slot];
      return worker?.alive ? worker : new Worker(world, this, `${record.log}${slot}@${world.now}`, slot === 0);
    });
  }

  #landed(message: LoggedMessage): void {
    const { world, record } = this;
    for (const event of message.events) {
      world.count(event.type === "launch.ended" ? `launch.${event.status}` : event.type);
      const call = "call" in event ? `${event.generation}:${event.call}:${event.attempt ?? ""}` : "";
      const step = isLaunch(event) ? (event.pins.partOf?.step ?? event.pins.method.name) : "";
      world.trace?.(
        `${world.now} ms  ${record.log} #${message.seq} ${message.task ?? "run"} ${event.type} ${call}${step}`,
      );
      if (isLaunch(event)) for (const worker of this.#workers) if (worker.attached) worker.alive = false;
    }
    try {
      this.audit.logged(message);
      applyMessage(record, message, methodOf(message.method));
      this.onLanded?.(message);
    } catch (error) {
      world.fail(error);
    }
  }
}
