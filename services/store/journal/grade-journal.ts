import { EventEmitter } from "node:events";
import pLimit from "p-limit";
import { encode } from "../../../events/codec.ts";
import { digestOfBytes } from "../../../events/digest.ts";
import { decodeGrades, type GradeEvent, type GradeMessage } from "../../../events/grade/events.ts";
import { FORMAT_VERSION, type Head } from "../../../events/message.ts";
import { messageOf, UserError } from "../../base/user-error.ts";
import { applyGrades, newGradeRecord } from "../../projections/grade/record.ts";
import type { GradeLog } from "../grade-log.ts";
import { MAX_APPEND_TRIES } from "../log.ts";

/** Keeps a record in step with a run's grade log, and appends to it one decision at a time. */
export class GradeJournal extends EventEmitter<{ message: [GradeMessage] }> {
  readonly record = newGradeRecord();
  readonly run: string;
  readonly #log: GradeLog;
  readonly #inTurn = pLimit(1);

  constructor(log: GradeLog) {
    super();
    this.run = log.run;
    this.#log = log;
  }

  async read(): Promise<this> {
    for await (const { seq, data } of this.#log.read((this.record.head?.seq ?? 0) + 1)) {
      try {
        this.#accept(decodeGrades(data), { seq, hash: digestOfBytes(data) });
      } catch (error) {
        throw new UserError(`Cannot read the grades of run "${this.run}": ${messageOf(error).split("\n")[0]}`);
      }
    }
    return this;
  }

  /** On a conflict it reads and decides again. */
  append(task: string | null, decide: () => GradeEvent[]): Promise<void> {
    return this.#inTurn(async () => {
      for (let tries = 0; tries < MAX_APPEND_TRIES; tries++) {
        const { head } = this.record;
        const message: GradeMessage = {
          version: FORMAT_VERSION,
          time: Date.now(),
          previous: head?.hash ?? null,
          task,
          events: decide(),
        };
        if (message.events.length === 0) return;
        const bytes = encode(message);
        const seq = await this.#log.append(bytes, head?.seq ?? 0);
        if (seq !== undefined) return this.#accept(message, { seq, hash: digestOfBytes(bytes) });
        await this.read();
      }
      throw new UserError(`The grades of run "${this.run}" cannot be written; check the NATS server`);
    });
  }

  #accept(message: GradeMessage, head: Head): void {
    applyGrades(this.record, message, head);
    this.emit("message", message);
  }
}
