import { ensureStream, purge, type Store, streamInfo } from "./connection.ts";
import { appendAfter } from "./log.ts";
import { streams, subjects } from "./names.ts";
import { readStream } from "./reading.ts";

/** One run's grades: a single subject, in a stream that workers cannot read. */
export class GradeLog {
  readonly run: string;
  readonly #store: Store;

  constructor(store: Store, run: string) {
    this.run = run;
    this.#store = store;
  }

  async create(): Promise<void> {
    await ensureStream(this.#store, { name: streams.grades, subjects: ["h2.grades.>"], deny_delete: true });
  }

  clear(): Promise<void> {
    return purge(this.#store, streams.grades, subjects.grades(this.run));
  }

  append(bytes: Uint8Array, after: number): Promise<number | undefined> {
    return appendAfter(this.#store, subjects.grades(this.run), bytes, after);
  }

  async *read(from = 1): AsyncGenerator<{ seq: number; data: Uint8Array }> {
    if (!(await streamInfo(this.#store, streams.grades))) return;
    yield* readStream(this.#store, streams.grades, { subject: subjects.grades(this.run), from });
  }
}
