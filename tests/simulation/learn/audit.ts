// What must hold of a learning, beyond what holds of each of its logs.
import { attemptId } from "../../../events/call-events.ts";
import type { LaunchPins } from "../../../events/launch.ts";
import type { LoggedMessage } from "../../../events/message.ts";
import type { Grant } from "../../../events/work.ts";
import { launchNumber, pinsOfLaunch } from "../../../services/projections/run-record.ts";
import { roundUsd } from "../../../services/projections/spend.ts";
import type { Stocked } from "../../learn-world/course.ts";
import { check } from "../audit.ts";
import type { Site } from "../site.ts";

const DIGESTS = /[0-9a-f]{64}/g;
const TASK_IDS = /work\/\d+/g;
const UNSEEN = "test tasks stay unseen";

export class LearningAudit {
  /** The keys of the calls that have a result. */
  readonly answered = new Set<string>();
  readonly #keys = new Map<string, string>();
  /** Every name of a test task: its id, and the digest of its request. */
  readonly #unseen: Set<string>;
  readonly #searched = new Set<string>();
  #atRiskUsd = 0;

  constructor(
    readonly stocked: Stocked,
    readonly main: Site,
    readonly grades: Site,
  ) {
    this.#unseen = new Set(stocked.course.test.flatMap(({ id, request }) => [id, request]));
    for (const site of [main, grades]) site.onLanded = (message) => this.#logged(site, message);
  }

  /** A call on a test task is one of the test's. No other reads anything of such a task, also after a test. */
  granted({ task, brief, call }: Grant): void {
    const hasTested = this.main.record.launches.some(({ pins }) => pins.partOf?.step === "test");
    const isOfTest = hasTested && (brief.role === "judge" || /repeat\d/.test(call));
    if (this.#unseen.has(task)) check(isOfTest, UNSEEN, `${call} was granted for ${task}`);
    else this.#search(JSON.stringify(brief), `${task} ${call}`);
  }

  /** Follows every digest, so it reads at least what a worker would. */
  #search(text: string, reader: string): void {
    for (const [name] of [...text.matchAll(TASK_IDS), ...text.matchAll(DIGESTS)]) {
      check(!this.#unseen.has(name), UNSEEN, `${reader} could read ${name}`);
      const bytes = !this.#searched.has(name) && this.stocked.blobs.stored.get(name);
      this.#searched.add(name);
      if (bytes) this.#search(Buffer.from(bytes).toString("latin1"), reader);
    }
  }

  #logged(site: Site, { task, events }: LoggedMessage): void {
    for (const event of task === null ? [] : events) {
      const id = `${site.record.log} ${attemptId({ ...event, task, attempt: 0 })}`;
      if (event.type === "call.requested") this.#keys.set(id, event.key);
      const key = this.#keys.get(id);
      if (event.type === "call.claimed") check(!this.answered.has(key), "only calls in flight are repeated", id);
      if (event.type === "call.reported" && event.outcome.kind !== "failed") this.answered.add(key);
    }
    const claim = site === this.main ? events.find(({ type }) => type === "call.claimed") : undefined;
    const pins = pinsOfLaunch(this.main.record, claim?.launch ?? launchNumber(this.main.record));
    // The test spends what was held for it, also while a rival launcher is at an earlier step.
    const isOfTest = events.every((event) => this.#unseen.has(task ?? event.task));
    this.#checkMoney(pins && isOfTest ? { ...pins, heldBackUsd: 0 } : pins);
  }

  /** What is held back is worked out anew for each step, so it binds only what that launch grants. A claim may land after the next has begun. */
  #checkMoney(pins: LaunchPins | undefined): void {
    const { main, grades } = this;
    const before = this.#atRiskUsd;
    this.#atRiskUsd = main.audit.atRiskUsd + grades.audit.atRiskUsd;
    const { budgetUsd = null, heldBackUsd = 0 } = pins ?? {};
    if (budgetUsd === null || this.#atRiskUsd <= before) return;
    const detail = `$${this.#atRiskUsd} of $${budgetUsd} may be spent, and $${heldBackUsd} is held back`;
    check(roundUsd(this.#atRiskUsd + heldBackUsd) <= budgetUsd, "the test's money is left", detail);
  }
}
