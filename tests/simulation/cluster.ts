// One simulated run: a server, coordinators and workers that are replaced when they die, and an operator.

import { because } from "../../events/reasons.ts";
import { StopKind } from "../../events/run-events.ts";
import { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { launchNumber } from "../../services/projections/run-record.ts";
import { newScope, type Scope } from "../../services/projections/scope.ts";
import { Host } from "./host.ts";
import { launchOf, MAX_USD, methodIn, outcomeOf, type Project, type Settings } from "./scenario.ts";
import { Site } from "./site.ts";
import { lacksMoney } from "./worker.ts";
import type { World } from "./world.ts";

const COORDINATORS = 2;
const RAISE_CALLS_PER_LAUNCH = 12;

export class Cluster {
  readonly site: Site;
  /** Of the latest launch. */
  #coordinators: Host[] = [];
  #settings: Settings;
  #scope: Scope;
  #isOver = false;

  constructor(
    readonly world: World,
    readonly project: Project,
    settings: Settings,
  ) {
    const blobs = new MemoryBlobs();
    this.site = new Site(world, project, methodIn(project).log, blobs, ({ brief }) => outcomeOf(brief, blobs));
    this.#settings = settings;
    this.#scope = this.#launch();
  }

  async run(): Promise<this> {
    await this.world.tendUntil(
      () => this.#isOver,
      () => this.#tend(),
    );
    return this;
  }

  /** The coordinators of the launch before live on until they read this one, as if they had been taken for dead. */
  #launch(): Scope {
    const launch = launchNumber(this.site.record) + 1;
    const { pins, tasks } = launchOf(this.project, this.#settings);
    this.#coordinators = [];
    const started = { launch, beacon: `beacon ${launch}`, pins, shared: null };
    this.site.appendToRun({ type: "launch.started", ...started });
    return { ...newScope(methodIn(this.project), launch, pins, tasks), shared: [] };
  }

  #relaunch(): void {
    const { world } = this;
    const { budgetUsd } = this.#settings;
    const isShort = budgetUsd !== null && lacksMoney(this.site.record.run.snapshot.context.stop?.reason);
    if (isShort) world.count("budgetRaised");
    // Each launch tries a deadly call afresh, and pays for it again. Raises must grow, or they might never be enough.
    const raise = () => world.random.between(1, RAISE_CALLS_PER_LAUNCH * this.#scope.launch) * MAX_USD;
    const raised = isShort ? budgetUsd + raise() : budgetUsd;
    this.#settings = { ...this.#settings, budgetUsd: raised, draft: null };
    this.#scope = this.#launch();
  }

  #operate(): void {
    const { world } = this;
    const { server } = this.site;
    const { snapshot } = this.site.record.run;
    if (!snapshot.hasTag("live")) {
      // A result that comes after the end waits in the inbox for another launch.
      const isFinished = snapshot.context.status === "done" && !this.#settings.draft && server.inbox.size === 0;
      if (isFinished) this.#isOver = !this.site.isBusy;
      else this.#relaunch();
    } else if (world.strikes("operator")) {
      const as = world.random.pick([...StopKind.options, null]);
      if (as)
        this.site.appendToRun({ type: "launch.stopping", launch: this.#scope.launch, as, reason: because("asked-to") });
      else this.#relaunch();
    }
  }

  #tend(): void {
    const { world, site } = this;
    this.#operate();
    this.#coordinators = this.#coordinators.filter(({ alive }) => alive);
    while (site.record.run.snapshot.hasTag("live") && this.#coordinators.length < COORDINATORS) {
      const host = new Host(world);
      this.#coordinators.push(host.run(host.coordinate(site, this.#scope)));
    }
    site.replaceWorkers();
  }
}
