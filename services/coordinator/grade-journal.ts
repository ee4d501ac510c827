import { decode, encode } from "../../events/codec.ts";
import { digestOfBytes } from "../../events/digest.ts";
import { GradeMessage } from "../../events/grades.ts";
import { FORMAT_VERSION } from "../../events/message.ts";
import { applyGrades, newGradeRecord } from "../projections/grade-record.ts";
import type { GradeLog } from "../store/grade-log.ts";
import { messageOf, UserError } from "../user-error.ts";

const MAX_APPEND_TRIES = 200;

/** Keeps a record in step with a run's grade log, and appends to it one decision at a time. */
export class GradeJournal {
  readonly record = newGradeRecord();
  readonly #log: GradeLog;
  #last: Promise<unknown> = Promise.resolve();

  constructor(log: GradeLog) {
    this.#log = log;
  }

  async read(): Promise<this> {
    for await (const { seq, data } of this.#log.read((this.record.head?.seq ?? 0) + 1)) {
      try {
        applyGrades(this.record, decode(GradeMessage, data), { seq, hash: digestOfBytes(data) });
      } catch (error) {
        throw new UserError(`Cannot read the grades of run "${this.#log.run}": ${messageOf(error).split("\n")[0]}`);
      }
    }
    return this;
  }

  /** On a conflict it reads and decides again. `onLogged` is called before any other decision is made. */
  append(decide: () => GradeMessage["events"], onLogged?: (message: GradeMessage) => void): Promise<void> {
    const appended = this.#last.then(async () => {
      for (let tries = 0; tries < MAX_APPEND_TRIES; tries++) {
        const { head } = this.record;
        const message: GradeMessage = {
          version: FORMAT_VERSION,
          time: Date.now(),
          previous: head?.hash ?? null,
          events: decide(),
        };
        if (message.events.length === 0) return;
        const bytes = encode(message);
        const hash = digestOfBytes(bytes);
        const seq = await this.#log.append(bytes, head?.seq ?? 0);
        if (seq === undefined) await this.read();
        else applyGrades(this.record, message, { seq, hash });
        if (this.record.head?.hash === hash) return onLogged?.(message);
      }
      throw new UserError(`The grades of run "${this.#log.run}" cannot be written; check the NATS server`);
    });
    this.#last = appended.catch(() => {});
    return appended;
  }
}
