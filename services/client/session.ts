import { existsSync } from "node:fs";
import { join } from "node:path";
import type { AgentKind } from "../../events/agent.ts";
import type { Agent } from "../agents/agent.ts";
import type { AgentLoader } from "../agents/registry.ts";
import { keepPrivate } from "../agents/sandbox/private-paths.ts";
import type { Environment } from "../base/environment.ts";
import { logFailure } from "../base/logger.ts";
import { refusal } from "../base/refusal.ts";
import type { Repositories } from "../checkouts/repositories.ts";
import type { Location, LocationOptions } from "../launch/settings/location.ts";
import { ResultsPlace } from "../outputs/results/results-place.ts";
import { isRemote, reach } from "../store/address.ts";
import type { Store } from "../store/connection.ts";
import type { Meanwhile } from "../store/embedded/supervisor-link.ts";
import type { RunPlace } from "../store/journal/head-notes.ts";
import type { TaskSource } from "../tasks/task-source.ts";
import type { Metrics } from "./metrics/metrics.ts";

export interface ConnectOptions extends LocationOptions {
  /** What relative paths start from. The process's own by default. */
  cwd?: string;
  environment?: Environment;
  /** Hears of things worth a line, such as that a server is being fetched. */
  onNotice?(line: string): void;
  /** Hears of trouble that the work goes on in spite of. Without it, `onNotice` does. */
  onWarning?(line: string): void;
  /** Your own implementation of a kind of agent, for the calls that this process makes. */
  agents?: Partial<Record<AgentKind, Agent>>;
  /** Your own tasks, in place of a folder or a benchmark. */
  source?: TaskSource;
}

/** What all of a client's operations share: where the project is, and one connection, opened on first use. */
export class Session {
  readonly location: Location;
  readonly cwd: string;
  readonly source: TaskSource | undefined;
  readonly agentOf: AgentLoader;
  readonly notice: (line: string) => void;
  readonly warn: (line: string) => void;
  readonly #warned = new Set<string>();
  #store: Promise<Store> | undefined;
  #repositories: Promise<Repositories> | undefined;
  #metrics: Promise<Metrics> | undefined;

  /** For what each launch's worker finds anew, since one command may make many launches. */
  readonly warnOnce = (line: string): void => {
    if (!this.#warned.has(line)) this.warn(line);
    this.#warned.add(line);
  };

  constructor(location: Location, cwd: string, { agents, source, onNotice, onWarning }: ConnectOptions) {
    this.location = location;
    this.cwd = cwd;
    this.source = source;
    this.agentOf = async (kind) => agents?.[kind] ?? (await import("../agents/registry.ts")).loadAgent(kind);
    this.notice = onNotice ?? (() => {});
    this.warn = onWarning ?? this.notice;
    const { projectDirectory, home, runsDirectory, signIn, listen } = location;
    const keys = [join(projectDirectory, ".env"), signIn.credentialsFile, signIn.keyFile, listen?.keyFile];
    keepPrivate([projectDirectory, home, runsDirectory, ...keys]);
  }

  store(meanwhile?: Meanwhile): Promise<Store> {
    this.#store ??= this.#open(meanwhile).catch((error: unknown) => {
      this.#store = undefined;
      throw error;
    });
    return this.#store;
  }

  async #open(meanwhile?: Meanwhile): Promise<Store> {
    const loadConnection = () => import("../store/connection.ts");
    const server = await reach(this.location, this.notice, () => Promise.all([loadConnection(), meanwhile?.()]));
    return (await loadConnection()).storeOn(server, this.location);
  }

  /** Undefined where no run was ever launched, so that a command that only reads makes no home. */
  async existingStore(meanwhile?: Meanwhile): Promise<Store | undefined> {
    const { home, listen } = this.location;
    return isRemote(this.location) || listen || existsSync(join(home, "server")) ? this.store(meanwhile) : undefined;
  }

  /** Shared by all of this client's work, so that grading does not run setup again. */
  readonly repositories = (): Promise<Repositories> => {
    this.#repositories ??= import("../checkouts/repositories.ts").then(
      ({ Repositories }) => new Repositories(this.location.environment, this.notice),
    );
    return this.#repositories;
  };

  /** @internal */
  metrics(): Promise<Metrics> {
    this.#metrics ??= import("./metrics/metrics.ts").then(({ Metrics }) => new Metrics());
    return this.#metrics;
  }

  /** The run that was named, or else the latest. */
  async findRun(name = this.location.run): Promise<{ store: Store; run: string }> {
    const store = await this.existingStore();
    const { listRuns } = await import("../store/log.ts");
    const run = name ?? (store && (await listRuns(store))[0]?.run);
    if (store && run !== undefined) return { store, run };
    const place = isRemote(this.location) ? "--nats" : this.location.home;
    throw refusal(place, 'holds no run yet; start one with "harness2 run", or name another store with --home');
  }

  resultsOf(run: string): string {
    return join(this.location.runsDirectory, run);
  }

  /** For writing results, where what the log did not write is kept aside. */
  resultsPlace(directory: string): ResultsPlace {
    return new ResultsPlace(directory, this.warn);
  }

  placeOf(store: Store, run: string): RunPlace {
    return { store, run, runsDirectory: this.location.runsDirectory };
  }

  async close(): Promise<void> {
    const store = await this.#store?.catch(logFailure("debug", "there is no connection to close"));
    this.#store = undefined;
    const repositories = await this.#repositories;
    this.#repositories = undefined;
    await Promise.all([store?.close(), repositories?.close()]);
  }
}
