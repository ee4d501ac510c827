// One simulated learning. A launcher conducts it, and coordinates each launch beside a second coordinator.
// When it stops or dies, the operator starts another, which goes on as `resume` does.
import { because } from "../../../events/reasons.ts";
import { StopKind } from "../../../events/run-events.ts";
import { rest } from "../../../services/base/signals.ts";
import { conduct } from "../../../services/launch/learn/conduct.ts";
import { isLive, latestLaunch, launchNumber } from "../../../services/projections/run-record.ts";
import type { LaunchStanding } from "../../../services/projections/summary.ts";
import { scopeOf } from "../../../services/store/journal/stored-run.ts";
import type { Stocked } from "../../learn-world/course.ts";
import { crewOf, resumed } from "../../learn-world/crew.ts";
import { Host } from "../host.ts";
import { MAX_USD, type Project } from "../scenario.ts";
import { Site } from "../site.ts";
import { lacksMoney } from "../worker.ts";
import type { World } from "../world.ts";
import { LearningAudit } from "./audit.ts";
import { answerIn } from "./scenario.ts";

const SERVE_POLL_MS = 100;
const MAX_RAISE_CALLS = 30;
/** A learning has many short launches. An operator as restless as a single launch's would let none of them end. */
const OPERATOR_ACTS = 0.4;

export class LearningCluster {
  readonly main: Site;
  readonly grades: Site;
  readonly audit: LearningAudit;
  readonly #seconds = new Map<Site, Host>();
  /** The latest is last. Any other that lives was taken for dead. */
  readonly #launchers: { host: Host; standing?: LaunchStanding }[] = [];
  #budgetUsd: number | null;
  #isOver = false;

  constructor(
    readonly world: World,
    project: Project,
    readonly stocked: Stocked,
  ) {
    const { blobs, course } = stocked;
    const answer = (grant) => {
      this.audit.granted(grant);
      return answerIn(project, grant.brief, stocked);
    };
    this.main = new Site(world, project, "main", blobs, answer);
    this.grades = new Site(world, project, "grades", blobs, answer);
    this.audit = new LearningAudit(stocked, this.main, this.grades);
    this.#budgetUsd = course.pins.budgetUsd;
  }

  async run(): Promise<this> {
    await this.world.tendUntil(
      () => this.#isOver,
      () => this.#tend(),
    );
    return this;
  }

  async #conduct(host: Host, name: string): Promise<LaunchStanding> {
    const { course: first, blobs } = this.stocked;
    const pins = { ...first.pins, budgetUsd: this.#budgetUsd };
    const [main, grades] = [host.journalOf(this.main), host.journalOf(this.grades)];
    const work = (journal, scope) => host.coordinate(journal === main ? this.main : this.grades, scope, journal);
    await main.read();
    const course = resumed(main.state.record, { ...first, pins });
    return conduct(crewOf({ name, main, grades, blobs, work }, course), course);
  }

  #resume(): void {
    const { world } = this;
    const name = `launcher ${this.#launchers.length + 1}`;
    const launcher = { host: new Host(world), standing: undefined };
    this.#launchers.push(launcher);
    world.trace?.(`${world.now} ms  ${name} starts with $${this.#budgetUsd}`);
    launcher.host.run(
      this.#conduct(launcher.host, name).then((standing) => {
        world.trace?.(`${world.now} ms  ${name} is ${standing.status}: ${standing.reason}`);
        launcher.standing = standing;
      }),
    );
  }

  #meddle(host: Host): void {
    const { world } = this;
    const act = world.random.pick([...StopKind.options, "kill", "kill", "rival"]);
    world.count(`operator.${act}`);
    if (act === "kill") host.alive = false;
    else if (act === "rival") this.#resume();
    else
      for (const site of [this.main, this.grades]) {
        const launch = launchNumber(site.record);
        site.appendToRun({ type: "launch.stopping", launch, as: act, reason: because("asked-to") });
      }
  }

  #operate(): void {
    const { world, main, grades } = this;
    const living = this.#launchers.filter(({ host }) => host.alive);
    if (living.length > 0) {
      if (world.random.fraction() < OPERATOR_ACTS && world.strikes("operator")) this.#meddle(living.at(-1).host);
      return;
    }
    const { standing } = this.#launchers.at(-1) ?? {};
    // A result that comes after the end waits in the inbox for another launch.
    if (standing?.status === "done" && !isLive(main.record) && main.server.inbox.size === 0) {
      // After the last judging nobody answers a claim on a stale offer, or a lost attempt's request for a slice.
      // A real worker gives up on each in time.
      this.#isOver = !main.isBusy && !grades.isWorking;
      return;
    }
    if (this.#budgetUsd !== null && lacksMoney(standing?.reasonCode)) {
      world.count("budgetRaised");
      this.#budgetUsd += world.random.between(1, MAX_RAISE_CALLS) * MAX_USD;
    }
    this.#resume();
  }

  /** It follows the log from launch to launch, so after a stall it may still be in an earlier one. */
  async #serve(host: Host, site: Site): Promise<void> {
    const journal = host.journalOf(site);
    const { record } = journal.state;
    const { signal } = new AbortController();
    while (await rest(SERVE_POLL_MS, signal, host.clock)) {
      await journal.read();
      if (isLive(record)) await host.coordinate(site, await scopeOf(site.server.blobs, latestLaunch(record)), journal);
    }
  }

  #tend(): void {
    this.#operate();
    for (const site of [this.main, this.grades].filter(({ record }) => launchNumber(record) > 0)) {
      if (!this.#seconds.get(site)?.alive) {
        const host = new Host(this.world);
        this.#seconds.set(site, host.run(this.#serve(host, site)));
      }
      site.replaceWorkers();
    }
  }
}
