import pLimit from "p-limit";
import { type Grades, gradesIn } from "../projections/grade/grades.ts";
import { chainHead } from "../projections/run-record.ts";
import { Journal } from "../store/journal/journal.ts";
import type { Log } from "../store/log.ts";

/** A run's grades, kept in step with their log by reading only what is new. */
export class WatchedGrades {
  readonly #log: Log;
  readonly #inTurn = pLimit(1);
  #journal: Journal;
  #grades: Grades | undefined;

  constructor(main: Log) {
    this.#log = main.grades();
    this.#journal = new Journal(this.#log);
  }

  /** Changes whenever the grades do. It reads one message. */
  async edition(): Promise<string> {
    return (await this.#log.last())?.hash ?? "";
  }

  now(): Promise<Grades> {
    return this.#inTurn(async () => {
      const head = chainHead(this.#journal.state.record, null);
      if (this.#grades && (head?.hash ?? "") === (await this.edition())) return this.#grades;
      // Grades can be purged, and another run can take the name.
      if (head && !(await this.#log.holds(head))) this.#journal = new Journal(this.#log);
      await this.#journal.read();
      this.#grades = gradesIn(this.#journal.state.record);
      return this.#grades;
    });
  }
}
